package dev.keyturn.ui.schedules;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.schedule.Schedules;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Lists every place that a schedule would serve, for a person to vouch for. */
final class HolderReview {
    private final ViewContext desk;
    private final Supplier<Schedules.Draft> drafting;
    private final Runnable saved;
    private final ObjectProperty<Schedules.@Nullable Draft> draft = new SimpleObjectProperty<>();
    private final ListView<Place> places = Views.list("holders", HolderReview::row);
    private final Notice remarks = new Notice();

    private record Place(String secret, String words, boolean found) {}

    HolderReview(ViewContext desk, Supplier<Schedules.Draft> drafting, Runnable saved) {
        this.desk = desk;
        this.drafting = drafting;
        this.saved = saved;
    }

    void open(String name) {
        Label state = Views.paragraph(Texts.get("wizard.searching"), "muted");
        places.setPlaceholder(state);
        places.setPrefHeight(240);
        VBox body = new VBox(12, Views.paragraph(Texts.get("schedule.review.text")), places, remarks);
        body.setPrefWidth(760);
        desk.dialogs()
                .ask(
                        Texts.get("schedule.review.title", name),
                        body,
                        Texts.get("schedule.save"),
                        Styles.ACCENT,
                        draft.isNull(),
                        dialog -> {
                            Schedules.Draft made = requireNonNull(draft.get());
                            desk.change(() -> desk.workspace().schedules().save(made, true), () -> {
                                dialog.close();
                                saved.run();
                            });
                        });
        BackgroundTask.once(
                drafting,
                made -> {
                    state.setText(Texts.get("schedule.review.none"));
                    show(made);
                },
                failure -> {
                    state.setText("");
                    remarks.show(failure);
                });
    }

    /** What was only found comes first, since that is what needs a look. */
    private void show(Schedules.Draft made) {
        Schedule schedule = made.schedule;
        Set<String> found = Set.copyOf(made.found());
        boolean nodes = schedule.duty().kind() == Duty.Kind.CERTIFICATES;
        places.getItems()
                .setAll(schedule.secrets().stream()
                        .flatMap(secret -> schedule.seen().getOrDefault(secret.id(), Set.of()).stream()
                                .sorted()
                                .map(place -> new Place(
                                        Texts.heading(secret.title()),
                                        nodes ? PlainText.line(place) : HolderWords.of(Holder.parse(place)),
                                        found.contains(place))))
                        .sorted(Comparator.comparing(place -> !place.found))
                        .toList());
        List<String> blockers = made.plan.blockers().stream()
                .map(blocker -> Texts.sentence(blocker.message()))
                .toList();
        if (!blockers.isEmpty()) {
            remarks.show(Tone.WARNING, Texts.get("schedule.review.blocked"), "", Views.lines(blockers));
        } else {
            remarks.showWarnings(made.plan.warnings(), List.of());
        }
        draft.set(made);
    }

    private static Region row(Place place) {
        Label badge = place.found
                ? Tone.WARNING.badge(Texts.get("basis.found"))
                : Tone.NEUTRAL.badge(Texts.get("basis.remembered"));
        return Views.spoken(
                place.words + ": " + badge.getText(),
                Views.row(
                        12,
                        Views.growing(new VBox(
                                1, Views.paragraph(place.words), Views.paragraph(place.secret, "muted", "small"))),
                        badge));
    }
}
