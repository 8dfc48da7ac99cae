package dev.keyturn.ui.rotations;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.inventory.GrantNames;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.plan.RotationRequest;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.BasisBadge;
import dev.keyturn.ui.session.Session;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javafx.beans.binding.Bindings;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** The wizard's first page: who has the token, and how long to watch. */
final class HoldersPage implements FirstPage {
    private final Session session;
    private final String cluster;
    private final ListedToken token;
    private final List<Grant> grants;
    private final HolderEditor editor = new HolderEditor();
    private final BackgroundTask searching = new BackgroundTask();
    private final Region root;

    @FXML
    private ListView<Choice> choices;

    @FXML
    private Placeholder state;

    @FXML
    private Button chooseAll;

    @FXML
    private HBox adding;

    @FXML
    private Notice unchecked;

    @FXML
    private Notice mistake;

    @FXML
    private TrialChoice trial;

    @FXML
    private CheckBox initialManagement;

    /** The basis is null for a holder that the administrator typed. */
    private record Choice(Holder holder, HolderSearch.@Nullable Basis basis, String evidence, BooleanProperty chosen) {
        /** Keyturn itself is always served, and a process never can be. */
        boolean isFixed() {
            return holder.equals(Holder.KEYTURN) || holder instanceof ProcessHolder;
        }
    }

    /** With no grants, the successor has the old token's. */
    HoldersPage(Session session, String cluster, ListedToken token, List<Grant> grants) {
        this.grants = grants;
        this.session = session;
        this.cluster = cluster;
        this.token = token;
        this.root = Views.load(this, "holders-page.fxml");
        Views.rows(choices, this::row);
        choices.setOnKeyPressed(key -> {
            Choice choice = choices.getFocusModel().getFocusedItem();
            if (key.getCode() == KeyCode.SPACE && choice != null && !choice.isFixed()) {
                choice.chosen().set(!choice.chosen().get());
            } else if (key.getCode() == KeyCode.F2 && choice != null && choice.basis() == HolderSearch.Basis.PROPOSED) {
                edit(choice);
            }
        });
        chooseAll.disableProperty().bind(Bindings.isEmpty(choices.getItems()));
        adding.getChildren().add(0, editor);
        editor.onEnter(this::add);

        Views.show(initialManagement, token.is(TokenMark.MANAGEMENT) || token.is(TokenMark.INITIAL_MANAGEMENT));
        initialManagement.setSelected(token.is(TokenMark.INITIAL_MANAGEMENT));
        search();
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    public Node firstFocus() {
        return choices;
    }

    @Override
    public ReadOnlyBooleanProperty searching() {
        return searching.running();
    }

    @Override
    public Optional<Supplier<Plan>> request() {
        if (!editor.isBlank() && !addTyped()) {
            return Optional.empty();
        }
        Boolean said = initialManagement.isSelected() == token.is(TokenMark.INITIAL_MANAGEMENT)
                ? null
                : initialManagement.isSelected();
        List<Holder> chosen = choices.getItems().stream()
                .filter(choice -> choice.chosen().get())
                .map(Choice::holder)
                .toList();
        RotationRequest request = new RotationRequest(
                token.accessor(),
                chosen,
                trial.getValue().orElse(null),
                Set.of(),
                said,
                List.of(),
                GrantNames.of(grants));
        return Optional.of(() -> session.workspace.tokens().plan(cluster, request));
    }

    private void search() {
        state.loading(Texts.get("wizard.searching"));
        searching.start(
                () -> session.workspace.tokens().holders(cluster, token),
                found -> {
                    state.empty(Feather.SEARCH, Texts.get("wizard.none"), Texts.get("wizard.none.text"));
                    suggest(found.suggestions());
                    unchecked.showUnchecked(found.unchecked());
                },
                failure -> state.failed(failure, this::search));
    }

    private void suggest(List<HolderSearch.Suggestion> suggestions) {
        List<Choice> fresh = suggestions.stream()
                .filter(each -> find(each.holder()).isEmpty())
                .map(each -> new Choice(
                        each.holder(),
                        each.basis(),
                        Texts.sentence(each.evidence()),
                        new SimpleBooleanProperty(each.byDefault())))
                .toList();
        choices.getItems().addAll(0, fresh);
    }

    /** Ticks the holder, after adding it if it is not on offer. */
    private Choice choose(Holder holder) {
        Choice choice = find(holder).orElse(null);
        if (choice == null) {
            String effect = Texts.of(holder.nodes().isEmpty() ? "kind.effect" : "kind.effect.nodes", holder.kind());
            choice = new Choice(holder, null, effect, new SimpleBooleanProperty());
            choices.getItems().add(choice);
        }
        choice.chosen().set(true);
        return choice;
    }

    private Optional<Choice> find(Holder holder) {
        return choices.getItems().stream()
                .filter(choice -> choice.holder().equals(holder))
                .findFirst();
    }

    @FXML
    private void add() {
        addTyped();
    }

    private boolean addTyped() {
        try {
            choices.scrollTo(choose(editor.holder()));
            editor.clear();
            mistake.clear();
            return true;
        } catch (BadInputException e) {
            mistake.show(Tone.DANGER, Texts.sentence(e.messageAndHint()), "");
            return false;
        }
    }

    @FXML
    private void chooseAll() {
        choices.getItems().stream()
                .filter(choice -> !choice.isFixed())
                .forEach(choice -> choice.chosen().set(true));
    }

    private void edit(Choice choice) {
        choices.getItems().remove(choice);
        editor.fill(choice.holder());
    }

    private Region row(Choice choice) {
        String name = PlainText.line(choice.holder().toString());
        CheckBox box = new CheckBox();
        box.selectedProperty().bindBidirectional(choice.chosen());
        box.setDisable(choice.isFixed());
        box.setAccessibleText(name);
        box.setFocusTraversable(false);
        VBox text = new VBox(2, Views.paragraph(name, "mono", "strong"), Views.paragraph(choice.evidence(), "muted"));
        text.setOnMouseClicked(click -> box.fire());
        HBox row = Views.row(12, box, Views.growing(text));
        if (choice.basis() == HolderSearch.Basis.PROPOSED) {
            row.getChildren()
                    .add(Views.button(Texts.get("wizard.edit"), () -> edit(choice), "row-action", "edit-holder"));
        }
        row.getChildren()
                .add(
                        choice.basis() == null
                                ? Tone.NEUTRAL.badge(Texts.get("basis.added"), Feather.PLUS)
                                : BasisBadge.of(choice.basis()));
        row.setAccessibleText(name + ". " + choice.evidence());
        return row;
    }
}
