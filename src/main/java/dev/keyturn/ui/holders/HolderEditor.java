package dev.keyturn.ui.holders;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** A row of fields that describes one holder. */
public final class HolderEditor extends HBox {

    private final ViewContext desk;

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

    public HolderEditor(ViewContext desk) {
        this.desk = desk;
        Views.loadInto(this, "holder-editor.fxml");
        Views.choices(kind, "kind", List.copyOf(Holder.Kind.offered())).setValue(Holder.Kind.AGENT);
        Views.choices(slot, List.of(AgentSlot.values()), each -> Texts.get("holder.slot.named", each.word()));
        slot.setValue(AgentSlot.AGENT);
        Button pickNodes = NodePicker.button(desk, nodes);
        Button pickAgents = NodePicker.button(desk, place);
        getChildren().add(getChildren().indexOf(nodes) + 1, pickNodes);
        getChildren().add(getChildren().indexOf(place) + 1, pickAgents);
        kind.valueProperty().subscribe(chosen -> {
            place.setPromptText(Texts.of("kind.prompt", chosen));
            place.setAccessibleText(place.getPromptText());
            Views.show(slot, chosen == Holder.Kind.AGENT);
            Views.show(nodes, chosen.takesNodes() && chosen != Holder.Kind.AGENT && chosen != Holder.Kind.SERVICES);
            Views.show(pickNodes, nodes.isVisible());
            Views.show(pickAgents, chosen.takesNodes() && !nodes.isVisible());
            Views.show(browse, chosen == Holder.Kind.FILE);
        });
    }

    public boolean isBlank() {
        return place.getText().isBlank();
    }

    /** Throws what is wrong with the text. */
    public Holder holder() {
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

    /** Fills the fields with a command that is to be changed before it is used, for the nodes of all these like ones. */
    public void fill(List<Holder> commands) {
        kind.setValue(commands.get(0).kind());
        nodes.setText(commands.stream()
                .flatMap(each -> each.nodes().stream())
                .map(NodePattern::text)
                .collect(joining(",")));
        place.setText(commands.get(0).argument());
        place.requestFocus();
    }

    public void clear() {
        place.clear();
        nodes.clear();
    }

    public void onEnter(Runnable action) {
        place.setOnAction(event -> {
            event.consume();
            action.run();
        });
    }

    @FXML
    private void browse() {
        if (nodes.getText().isBlank()) {
            Browse.file(place);
            return;
        }
        List<NodePattern> patterns = Stream.of(nodes.getText().split(",", -1))
                .map(String::strip)
                .map(NodePattern::new)
                .toList();
        NodeFileBrowser.open(desk, patterns, place.getText().strip(), place::setText);
    }

    void offerOnly(List<Holder.Kind> kinds) {
        if (!kinds.contains(kind.getValue())) {
            kind.setValue(kinds.get(0));
        }
        kind.getItems().retainAll(kinds);
    }
}
