package dev.keyturn.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.host.Workstation;
import dev.keyturn.net.FanOut;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.FileLease;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** The notifications that have yet to be taken, one copy for each channel. One is put here in the same write as what it tells of, and sent later, so that no channel holds a procedure up. */
public final class Outbox {
    private static final Table<Letter> LETTERS = new Table<>("outbox", Letter.class);

    /** Holds the keys of what has been told. */
    private static final Table<String> TOLD = new Table<>("told", String.class);

    private static final int TOLD_KEPT = 50_000;

    /**
     * One notification on its way to one channel.
     *
     * @param failure why the last try failed; empty before the first
     * @param refused the channel works, and would not take this one
     */
    public record Letter(String id, String channel, Notification notification, String failure, boolean refused) {}

    private Outbox() {}

    public static List<Letter> unsent(Sections sections) {
        return sections.all(LETTERS);
    }

    public static void add(Transaction draft, Notification notification) {
        for (Channel channel : draft.all(Channel.TABLE)) {
            String id = UUID.randomUUID().toString();
            draft.put(LETTERS, id, new Letter(id, channel.name(), notification, "", false));
        }
    }

    /** Returns true the first time that it is asked about a key while there is a channel. */
    public static boolean isNews(Transaction draft, String key) {
        String hash = Certificates.sha256(key.getBytes(UTF_8));
        if (draft.size(Channel.TABLE) == 0 || draft.find(TOLD, hash).isPresent()) {
            return false;
        }
        draft.put(TOLD, hash, hash);
        draft.keepNewest(TOLD, TOLD_KEPT);
        return true;
    }

    public static void removeChannel(Transaction draft, String name) {
        draft.remove(Channel.TABLE, name);
        unsent(draft).stream()
                .filter(letter -> letter.channel.equals(name))
                .forEach(letter -> draft.remove(LETTERS, letter.id));
    }

    /** Sends each channel's letters in their order, up to its first failure. Returns the failures, and nothing if another Keyturn is sending. */
    public static List<NotChecked> send(Preferences preferences, Workstation workstation, Duration timeout) {
        Optional<FileLease> lease = unsent(preferences).isEmpty()
                ? Optional.empty()
                : FileLease.acquire(preferences.folder().lockFile("outbox"), Duration.ZERO);
        if (lease.isEmpty()) {
            return List.of();
        }
        try (FileLease held = lease.get()) {
            return FanOut.present(
                    preferences.all(Channel.TABLE),
                    channel -> sendAll(
                            preferences, channel, letter -> channel.send(letter.notification, workstation, timeout)));
        }
    }

    /** One that was refused goes last, so that it does not keep the others back. */
    private static Optional<NotChecked> sendAll(Preferences preferences, Channel channel, Consumer<Letter> sending) {
        for (Letter letter : unsent(preferences).stream()
                .filter(each -> each.channel.equals(channel.name()))
                .sorted(Comparator.comparing(Letter::refused))
                .toList()) {
            try {
                sending.accept(letter);
            } catch (KeyturnException e) {
                Letter failed = new Letter(
                        letter.id,
                        letter.channel,
                        letter.notification,
                        e.getMessage(),
                        e.code() == ErrorCode.NOTIFICATION_REFUSED);
                preferences.update(draft ->
                        draft.find(LETTERS, letter.id).ifPresent(any -> draft.put(LETTERS, letter.id, failed)));
                return Optional.of(new NotChecked(
                        channel.name(),
                        "a notification was not taken, and is kept for the next pass: " + e.getMessage()));
            }
            preferences.update(draft -> draft.remove(LETTERS, letter.id));
        }
        return Optional.empty();
    }
}
