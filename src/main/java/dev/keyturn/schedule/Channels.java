package dev.keyturn.schedule;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.notify.Channel;
import dev.keyturn.notify.Notification;
import dev.keyturn.notify.Outbox;
import dev.keyturn.store.Preferences;
import java.util.List;
import java.util.stream.Collectors;

/** Adds, tests and removes the channels for notifications, and sends what is waiting. */
public record Channels(Wiring wiring, Preferences preferences) {
    public List<Channel> all() {
        return preferences.all(Channel.TABLE);
    }

    public List<Outbox.Letter> unsent() {
        return Outbox.unsent(preferences);
    }

    /** Returns whether something waits for a channel that has not failed. One that has is tried again by the next pass. */
    public boolean hasUntried() {
        return unsent().stream().collect(Collectors.groupingBy(Outbox.Letter::channel)).values().stream()
                .anyMatch(letters -> letters.stream()
                                .anyMatch(letter -> letter.failure().isEmpty())
                        && letters.stream().allMatch(letter -> letter.failure().isEmpty() || letter.refused()));
    }

    /** It takes the place of one with its name, and is sent what that one has not taken. */
    public void save(Channel channel) {
        preferences.update(draft -> {
            draft.put(Channel.TABLE, channel.name(), channel);
            wiring.log(
                    draft,
                    null,
                    "notify-added",
                    "Had notifications sent to the " + channel.kind() + " '" + channel.name() + "'");
        });
    }

    public void remove(String name) {
        choose(name);
        preferences.update(draft -> {
            Outbox.removeChannel(draft, name);
            wiring.log(draft, null, "notify-removed", "Stopped the notifications to '" + name + "'");
        });
    }

    /** Throws unless the channel takes a notification. */
    public void test(String name) {
        choose(name)
                .send(
                        Notification.of(
                                Notification.Event.TEST,
                                "This is a test from Keyturn on "
                                        + wiring.workstation().whoAmI() + ".",
                                null,
                                wiring.clock().instant()),
                        wiring.workstation(),
                        wiring.timeout());
    }

    /** Returns the channels that failed. */
    public List<NotChecked> send() {
        return Outbox.send(preferences, wiring.workstation(), wiring.timeout());
    }

    private Channel choose(String name) {
        return preferences
                .find(Channel.TABLE, name)
                .orElseThrow(() -> new BadInputException(
                        "there is no channel '" + PlainText.hideSecrets(name) + "'",
                        "'keyturn notify list' shows them"));
    }
}
