package dev.keyturn.ui.schedules;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.notify.Channel;
import dev.keyturn.notify.Outbox;
import dev.keyturn.schedule.Aftercare;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Standing;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Concern;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.procedure.ProcedurePane;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.session.WindowPasses;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows what will happen on the chosen cluster, what the passes have found, and who is told. */
public final class SchedulesView extends PageView {
    private final WindowPasses passes;
    private final VBox content = new VBox(14);

    public SchedulesView(ViewContext desk, WindowPasses passes) {
        super(desk);
        this.passes = passes;
        Button run = Views.withId("run-pass", Views.button(Texts.get("schedules.run"), this::refresh));
        run.disableProperty().bind(passes.running);
        Button add = Views.withId(
                "add-schedule",
                Views.button(
                        Texts.get("schedules.add"),
                        () -> ScheduleDialog.open(desk, null),
                        Styles.ACCENT,
                        "first-action"));
        ScrollPane scrolling = Views.scrolling(content);
        setVgrow(scrolling, Priority.ALWAYS);
        getChildren()
                .addAll(
                        header(Page.SCHEDULES, Views.withIcon(Feather.PLAY, run), Views.withIcon(Feather.PLUS, add)),
                        scrolling);
        passes.running.subscribe(
                running -> summary.setText(Texts.get(running ? "schedules.running" : "schedules.text")));
        Views.onChange(
                this::refill,
                session.cluster,
                session.schedules,
                session.damage,
                session.channels,
                session.unsent,
                passes.unchecked);
        refill();
    }

    @Override
    public void refresh() {
        passes.runNow();
    }

    private void refill() {
        List<Node> damage = session.damage.get().stream()
                .filter(each -> each.cluster().equals(desk.cluster()))
                .map(this::row)
                .toList();
        List<Node> schedules = session.schedules.get().stream()
                .filter(each -> each.cluster().equals(desk.cluster()))
                .map(this::row)
                .toList();
        Button addChannel = Views.withId(
                "add-channel", Views.button(Texts.get("channels.add"), () -> ChannelDialog.open(desk), "row-action"));
        content.getChildren()
                .setAll(
                        Concern.panel(Texts.get("schedules.title", desk.cluster()), schedules, "schedules.none"),
                        Concern.panel(
                                Texts.get("channels.title"),
                                session.channels.get().stream().map(this::row).toList(),
                                "channels.none",
                                Views.withIcon(Feather.PLUS, addChannel)),
                        Notice.ofUnchecked(passes.unchecked.get()));
        if (!damage.isEmpty()) {
            content.getChildren().add(0, Concern.panel(Texts.get("damage.title"), damage, ""));
        }
    }

    private Node row(Schedule schedule) {
        Schedule.LastPass last = schedule.last();
        Standing standing = last == null ? Standing.NOT_DUE : last.standing();
        Tone tone = standing.needsAttention()
                ? Tone.WARNING
                : standing == Standing.NOT_DUE || standing == Standing.DONE ? Tone.SUCCESS : Tone.INFO;
        List<Holder> holders = schedule.duty().kind().isOfTokens()
                ? schedule.seen().values().stream()
                        .flatMap(Set::stream)
                        .distinct()
                        .map(Holder::parse)
                        .toList()
                : List.of();
        String due = schedule.due()
                .map(time -> time.isAfter(session.now())
                        ? Texts.get("schedules.due", session.when(time))
                        : Texts.get("schedules.due.now"))
                .orElse("");
        String pace = ", " + schedule.duty().pace() + ".";
        String subject = schedule.duty().kind() == Duty.Kind.TOKENS
                ? Texts.few(schedule.secrets(), each -> Texts.heading(each.title())) + pace
                : Texts.sentence(schedule.duty().subject() + pace);
        String text = subject + "\n"
                + (last == null || tone == Tone.SUCCESS
                        ? due
                        : HolderPhrases.sentence(PlainText.shorten(last.message(), 400), holders));
        Runnable remove = () -> desk.confirmRemoval(
                Texts.get("remove.title", schedule.name()),
                Texts.get("schedules.remove"),
                () -> session.workspace.schedules().remove(schedule.name()));
        boolean open = standing == Standing.PAUSED || standing == Standing.WAITING;
        return new Concern(
                        last == null ? Tone.NEUTRAL : tone,
                        last == null ? Texts.get("standing.new") : Texts.of("standing", standing),
                        schedule.name(),
                        text,
                        Texts.get(open ? "unfinished.action" : "schedules.review"),
                        open
                                ? () -> desk.navigation().show(Page.ROTATIONS)
                                : () -> ScheduleDialog.review(desk, schedule))
                .draw(
                        icon(Feather.EDIT_2, "settings.edit", () -> ScheduleDialog.open(desk, schedule)),
                        icon(Feather.TRASH_2, "settings.remove", remove));
    }

    private Node row(Aftercare.Finding finding) {
        Navigation go = desk.navigation();
        String accessor = finding.accessor();
        Button restore = Views.button(
                Texts.get("damage.restore"),
                () -> session.procedure(finding.rotation())
                        .ifPresent(rotation -> ProcedurePane.offerRollback(desk, rotation.status())));
        Runnable remedy = accessor == null
                ? () -> go.showGhosts(finding.cluster())
                : () -> desk.inBackground(
                        () -> session.workspace.tokens().list(finding.cluster()).choose(accessor),
                        token -> go.begin(
                                TokenTask.of(
                                        TokenTask.Action.DELIVER,
                                        accessor,
                                        finding.holders().toArray(Holder[]::new)),
                                List.of(token)));
        String action = finding.kind() == Aftercare.Kind.REFUSAL
                ? ""
                : Texts.get(accessor == null ? "overview.ghosts.show" : "damage.deliver");
        Button dismiss = icon(
                Feather.X,
                "damage.dismiss",
                () -> desk.change(() -> session.workspace.schedules().dismiss(finding.rotation()), () -> {}));
        Views.show(dismiss, accessor == null);
        return new Concern(
                        Tone.DANGER,
                        Texts.of("damage", finding.kind()),
                        Texts.get("damage.of", finding.rotation()),
                        HolderPhrases.sentence(finding.message(), finding.holders()),
                        action,
                        remedy)
                .draw(restore, dismiss);
    }

    private Node row(Channel channel) {
        List<Outbox.Letter> unsent = session.unsent.get().stream()
                .filter(letter -> letter.channel().equals(channel.name()))
                .toList();
        Optional<String> failure = unsent.stream()
                .map(Outbox.Letter::failure)
                .filter(words -> !words.isEmpty())
                .findFirst();
        Runnable test = () -> desk.change(
                () -> session.workspace.channels().test(channel.name()),
                () -> desk.dialogs()
                        .tell(
                                Texts.get("channels.tested"),
                                Views.paragraph(Texts.get("channels.tested.text", channel.name())),
                                () -> {}));
        Runnable remove = () -> desk.confirmRemoval(
                Texts.get("remove.title", channel.name()),
                Texts.get("channels.remove"),
                () -> session.workspace.channels().remove(channel.name()));
        String text = PlainText.line(channel.target())
                + failure.map(words -> "\n"
                                + Texts.get(
                                        "channels.unsent",
                                        PlainText.count(unsent.size(), "notification"),
                                        Texts.sentence(words)))
                        .orElse("");
        return new Concern(
                        failure.isPresent() ? Tone.WARNING : Tone.NEUTRAL,
                        Texts.get(failure.isPresent() ? "standing.failed" : "channel.kind." + channel.kind()),
                        channel.name(),
                        text,
                        Texts.get("channels.test"),
                        test)
                .draw(icon(Feather.TRASH_2, "settings.remove", remove));
    }

    private static Button icon(Feather icon, String nameKey, Runnable action) {
        Button button = Views.spoken(
                Texts.get(nameKey),
                Views.button("", action, Styles.BUTTON_ICON, Styles.FLAT, nameKey.replace('.', '-')));
        button.setTooltip(new Tooltip(Texts.get(nameKey)));
        return Views.withIcon(icon, button);
    }
}
