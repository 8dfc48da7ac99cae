package dev.keyturn.ui.rotations;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** A row of fields that describes one holder. */
final class HolderEditor extends HBox {

    @FXML
    private ComboBox<Holder.Kind> kind;

    @FXML
    private TextField nodes;

    @FXML
    private TextField place;

    @FXML
    private ComboBox<AgentSlot> slot;

    @FXML
    private Button browse;

    HolderEditor() {
        Views.loadInto(this, "holder-editor.fxml");
        kind.setConverter(Texts.converter(each -> Texts.of("kind", each)));
        kind.getItems().setAll(Holder.Kind.offered());
        kind.setValue(Holder.Kind.AGENT);
        slot.setConverter(Texts.converter(each -> Texts.get("holder.slot.named", each.word())));
        slot.getItems().setAll(AgentSlot.values());
        slot.setValue(AgentSlot.AGENT);
        kind.valueProperty().subscribe(chosen -> {
            place.setPromptText(Texts.of("kind.prompt", chosen));
            place.setAccessibleText(place.getPromptText());
            Views.show(slot, chosen == Holder.Kind.AGENT);
            Views.show(nodes, chosen.takesNodes() && chosen != Holder.Kind.AGENT && chosen != Holder.Kind.SERVICES);
        });
        browse.visibleProperty()
                .bind(kind.valueProperty()
                        .isEqualTo(Holder.Kind.FILE)
                        .and(nodes.textProperty().isEmpty()));
        browse.managedProperty().bind(browse.visibleProperty());
    }

    boolean isBlank() {
        return place.getText().isBlank();
    }

    /** Throws what is wrong with the text. */
    Holder holder() {
        if (isBlank()) {
            throw new BadInputException(Texts.get("holder.blank"), "");
        }
        Holder.Kind chosen = kind.getValue();
        if (chosen == Holder.Kind.AGENT || chosen == Holder.Kind.SERVICES) {
            return Holder.of(
                    chosen,
                    NodePattern.parseList(place.getText()),
                    slot.isVisible() ? slot.getValue().word() : "");
        }
        return Holder.of(
                chosen,
                nodes.isVisible() && !nodes.getText().isBlank() ? NodePattern.parseList(nodes.getText()) : List.of(),
                place.getText());
    }

    /** Fills the fields with a command that is to be changed before it is used. */
    void fill(Holder command) {
        kind.setValue(command.kind());
        nodes.setText(command.nodes().stream().map(NodePattern::text).collect(joining(",")));
        place.setText(command.argument());
        place.requestFocus();
    }

    void clear() {
        place.clear();
        nodes.clear();
    }

    void onEnter(Runnable action) {
        place.setOnAction(event -> {
            event.consume();
            action.run();
        });
    }

    @FXML
    private void browse() {
        Views.browse(place);
    }
}
