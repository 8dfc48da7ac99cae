package dev.keyturn.ui.procedure;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.gossip.GossipRotation;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.session.FollowedProcedure;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Draws the lines of a procedure's list: the places that it changes, or its members. */
public final class ProcedureRows {
    private final ProcedureActions actions;

    ProcedureRows(ProcedureActions actions) {
        this.actions = actions;
    }

    public static String waveName(int wave) {
        return wave == 1 ? Texts.get("batch.canary") : Texts.get("batch.wave.name", wave);
    }

    Region draw(FollowedProcedure procedure, Object item) {
        return item instanceof Status member ? member(procedure, member) : place(procedure, (Status.Row) item);
    }

    private Region place(FollowedProcedure procedure, Status.Row place) {
        String name = procedure.status().journal() instanceof GossipRotation
                ? HolderWords.of(Holder.parse(place.name()))
                : PlainText.line(place.name());
        VBox text = new VBox(2, Views.paragraph(name, "strong"));
        if (!place.detail().isEmpty()) {
            text.getChildren().add(Views.paragraph(Texts.sentence(place.detail()), "muted"));
        }
        HBox row = Views.row(12, Views.growing(text));
        row.setAccessibleText(name + ": " + Texts.of("result", place.result()) + ". " + place.detail());
        row.getChildren().addAll(buttonsFor(procedure, place));
        return Views.append(row, Mark.of(place.result(), "").badge());
    }

    List<Node> buttonsFor(FollowedProcedure procedure, Status.Row place) {
        List<Node> buttons = new ArrayList<>();
        for (OpenAction action : procedure.needsAttention() ? place.actions() : List.<OpenAction>of()) {
            Button button = actions.button(procedure.status(), action);
            button.setId(null);
            button.getStyleClass()
                    .addAll(
                            "row-action",
                            action.type() == OpenAction.Type.CONFIRM ? "confirm-holder" : "holder-action");
            button.setAccessibleText(action.label() + ": " + PlainText.line(place.name()));
            buttons.add(button);
        }
        return buttons;
    }

    private Region member(FollowedProcedure procedure, Status member) {
        String title = Texts.heading(member.title());
        Label wave = Views.label(waveName(procedure.status().waveOf(member)), "muted");
        wave.setMinWidth(64);
        String places = member.journal() instanceof Rotation rotation
                ? HolderWords.ofDeliveries(rotation.deliveries())
                : Texts.few(member.rows(), Status.Row::name);
        Label badge = new FollowedProcedure(member, procedure.driver(), "", null).badge();
        Button details = Views.button(
                Texts.get("overview.details"), () -> actions.showMember(member), "row-action", Styles.FLAT);
        details.setAccessibleText(details.getText() + ": " + title);
        VBox text = new VBox(2, Views.paragraph(title, "strong"), Views.paragraph(places, "muted"));
        HBox row = Views.row(10, wave, Views.growing(text), badge, details);
        return Views.spoken(wave.getText() + ", " + title + ": " + badge.getText(), row);
    }
}
