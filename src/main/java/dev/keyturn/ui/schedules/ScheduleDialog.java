package dev.keyturn.ui.schedules;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.gossip.GossipRequest;
import dev.keyturn.schedule.Schedules;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Hours;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.procedure.GraceChoice;
import dev.keyturn.ui.procedure.TrialChoice;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.TokenPicker;
import dev.keyturn.ui.session.ViewContext;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Asks what a schedule is to replace and when, and then shows the holders that it will serve. */
final class ScheduleDialog {
    private final ViewContext desk;
    private final Form form;
    private final TextField name;
    private final ComboBox<Duty.Kind> kind;
    private final Map<String, String> tokens = new LinkedHashMap<>();
    private final FlowPane chosen = new FlowPane(6, 6);
    private final TextField agents;
    private final TextField skip;
    private final HolderList holders;
    private final TextField every;
    private final TextField hours;
    private final GraceChoice grace;
    private final TrialChoice trial;
    private final TextField ticket;
    private final @Nullable Duty before;

    private ScheduleDialog(ViewContext desk, @Nullable Schedule saved) {
        this.desk = desk;
        this.form = new Form(desk);
        this.before = saved == null ? null : saved.duty();
        boolean consul = desk.session().chosenConsul().isPresent();
        name = form.text("schedule.name", saved == null ? "" : saved.name());
        kind = form.choice("schedule.kind", consul ? List.of(Duty.Kind.values()) : List.of(Duty.Kind.CERTIFICATES));
        VBox picking = new VBox(6, chosen);
        if (consul) {
            picking.getChildren()
                    .add(
                            0,
                            new TokenPicker(
                                    desk.session(),
                                    "",
                                    token -> choose(
                                            token.accessor(), token.token().title())));
        }
        form.add(picking);
        agents = NodePicker.field(desk, form, "schedule.agents");
        skip = form.text("batch.skip", before == null ? "0" : Integer.toString(before.skip()));
        holders = new HolderList(desk, form, before == null ? List.of() : before.holders(), GossipRequest.KINDS);
        VBox served = new VBox(6, Views.paragraph(Texts.get("gossip.holders.text"), "muted"), holders);
        form.add(served);
        every = form.text("schedule.every", before == null ? "90d" : Durations.format(before.every()));
        hours = form.text(
                "schedule.hours",
                before == null
                        ? "Mon-Fri 09:00-16:00 " + ZoneId.systemDefault()
                        : before.hours().toString());
        grace = form.addNarrow("wizard.grace", new GraceChoice());
        trial = Views.spoken(Texts.get("wizard.trial"), new TrialChoice());
        trial.setPrefWidth(335);
        grace.setPrefWidth(135);
        Views.append((HBox) grace.getParent(), Views.unshrinkable(Views.label(Texts.get("schedule.trial"))), trial);
        form.setPrefWidth(880);
        ticket = form.text("schedule.ticket", saved == null ? "" : saved.ticket());
        name.setDisable(saved != null);
        kind.setValue(kind.getItems().get(0));
        if (saved != null) {
            fill(saved);
        }
        kind.valueProperty().subscribe(now -> {
            Views.show(picking, now == Duty.Kind.TOKENS);
            Views.show(served, now == Duty.Kind.GOSSIP);
            Stream.of(agents, skip).forEach(field -> field.setVisible(now == Duty.Kind.AGENTS));
            grace.setVisible(now.isOfTokens());
        });
    }

    /** Given no schedule, it adds one. */
    static void open(ViewContext desk, @Nullable Schedule saved) {
        ScheduleDialog dialog = new ScheduleDialog(desk, saved);
        dialog.form.open(Texts.get(saved == null ? "schedule.title" : "schedule.edit"), "schedule.next", dialog::next);
    }

    static void review(ViewContext desk, Schedule saved) {
        Schedules schedules = desk.workspace().schedules();
        new HolderReview(desk, () -> schedules.review(saved.name()), () -> {}).open(saved.name());
    }

    private void fill(Schedule saved) {
        kind.setValue(saved.duty().kind());
        saved.secrets().stream()
                .filter(any -> saved.duty().kind() == Duty.Kind.TOKENS)
                .forEach(each -> choose(each.id(), each.title()));
        agents.setText(saved.duty().agents().stream().map(NodePattern::text).collect(joining(",")));
        grace.setValue(Optional.ofNullable(saved.duty().grace()));
        trial.setValue(Optional.ofNullable(saved.duty().trial()));
    }

    private void choose(String accessor, String title) {
        if (tokens.putIfAbsent(accessor, title) == null) {
            Button chip = Views.withIcon(
                    Feather.X, Views.styled(new Button(PlainText.shorten(Texts.heading(title), 40)), Styles.SMALL));
            chip.setMnemonicParsing(false);
            chip.setAccessibleText(Texts.get("settings.remove") + " " + chip.getText());
            chip.setOnAction(event -> {
                tokens.remove(accessor);
                chosen.getChildren().remove(chip);
            });
            chosen.getChildren().add(chip);
        }
    }

    private void next() {
        Duty.Kind wanted = kind.getValue();
        Optional<Duty> same = Optional.ofNullable(before).filter(duty -> duty.kind() == wanted);
        String typedName = Form.required(name);
        Duty duty = new Duty(
                wanted,
                wanted == Duty.Kind.TOKENS ? List.copyOf(tokens.keySet()) : List.of(),
                Form.nodes(agents),
                wanted == Duty.Kind.GOSSIP ? holders.holders() : List.of(),
                Durations.parse(Form.required(every)),
                wanted.isOfTokens() ? grace.getValue().orElse(null) : null,
                wanted.isOfTokens() ? trial.getValue().orElse(null) : null,
                wanted == Duty.Kind.AGENTS
                        ? Form.number(skip)
                        : same.map(Duty::skip).orElse(0),
                Hours.parse(hours.getText(), ZoneId.systemDefault()));
        if (before == null
                && desk.session().schedules.get().stream()
                        .anyMatch(each -> each.name().equals(typedName))) {
            throw new BadInputException(Texts.get("schedule.taken", typedName), "");
        }
        Schedules schedules = desk.workspace().schedules();
        String cluster = desk.cluster();
        String typedTicket = Form.value(ticket);
        new HolderReview(desk, () -> schedules.draft(typedName, cluster, duty, typedTicket), form::close)
                .open(typedName);
    }
}
