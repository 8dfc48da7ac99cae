package dev.keyturn.ui.authorities;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.AuthorityTree;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.TreeCell;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Shows which CAs exist, what each signed, and who trusts which. */
public final class AuthoritiesController extends PageView {
    private static final int MOST_UNFOLDED = 12;

    private final InventoryModel model;
    private final BackgroundTask growing = new BackgroundTask();
    private final TrustTable trust = new TrustTable();
    private @Nullable InventoryItem pinned;

    @FXML
    private TextField certificateSearch;

    @FXML
    private ToggleButton treeMode;

    @FXML
    private ToggleButton trustMode;

    @FXML
    private ToggleButton signingMode;

    @FXML
    private StackPane signing;

    @FXML
    private Button renewNodes;

    @FXML
    private Button rollOver;

    @FXML
    private Notice unchecked;

    @FXML
    private Notice comparing;

    @FXML
    private SplitPane split;

    @FXML
    private TreeView<AuthorityTree> tree;

    @FXML
    private StackPane details;

    @FXML
    private Placeholder state;

    public AuthoritiesController(ViewContext desk, InventoryModel model) {
        super(desk);
        this.model = model;
        Views.loadInto(this, "authorities.fxml");
        getChildren().add(0, new ScanHeader(desk, model, Page.AUTHORITIES, model.chosen::get));
        ((StackPane) split.getParent()).getChildren().add(1, trust);
        ScanHeader.acceptDrops(desk, this);
        Views.oneOf(treeMode, trustMode, signingMode);
        renewNodes.setOnAction(event ->
                meant().ifPresent(ca -> desk.navigation().renew(ca.cluster(), nodesMeant(ca.cluster()), null)));
        rollOver.setOnAction(event -> meant().ifPresent(desk.navigation()::rollOver));
        renewNodes
                .disableProperty()
                .bind(Bindings.createBooleanBinding(
                        () -> meant().isEmpty(),
                        session.cluster,
                        treeMode.selectedProperty(),
                        tree.getSelectionModel().selectedItemProperty()));
        rollOver.disableProperty().bind(renewNodes.disableProperty());
        signing.getChildren().add(new SignersPane(desk, certificateSearch.textProperty()));
        signing.visibleProperty().bind(signingMode.selectedProperty());

        tree.setCellFactory(view -> new TreeCell<>() {
            @Override
            protected void updateItem(@Nullable AuthorityTree branch, boolean empty) {
                super.updateItem(branch, empty);
                Region row = empty || branch == null ? null : row(branch);
                setGraphic(row);
                setAccessibleText(row == null ? null : row.getAccessibleText());
                setPrefWidth(0);
                if (row != null) {
                    row.prefWidthProperty()
                            .bind(widthProperty()
                                    .subtract(row.layoutXProperty())
                                    .subtract(22));
                }
            }
        });
        tree.getSelectionModel().selectedItemProperty().subscribe(this::showDetails);
        RowMenu.attach(
                tree,
                () -> selected()
                        .map(item -> List.of(RowMenu.buttonsIn(details), ItemDetails.copies(item)))
                        .orElse(List.of()));
        Views.onChange(this::showState, signingMode.selectedProperty(), trustMode.selectedProperty(), model.scanning());
        certificateSearch.textProperty().subscribe((before, now) -> regrow());
        model.chosen.subscribe(inventory -> regrow());
    }

    public void showSigningKeys() {
        certificateSearch.clear();
        signingMode.setSelected(true);
    }

    private void regrow() {
        Inventory inventory = model.chosen.get();
        String words = certificateSearch.getText();
        unchecked.showUnchecked(inventory.unchecked());
        trust.show(inventory, words);
        growing.start(() -> grow(inventory, ItemFilter.containing(words)), this::showTree, desk.dialogs()::report);
    }

    private static TreeItem<AuthorityTree> grow(Inventory inventory, Predicate<InventoryItem> matches) {
        AuthorityTree top = new AuthorityTree("", null, false, AuthorityTree.of(inventory.items()));
        return branch(top.pruned(matches).orElse(new AuthorityTree("", null, false, List.of())));
    }

    private void showTree(TreeItem<AuthorityTree> top) {
        Optional<String> before = selected().map(InventoryItem::id);
        top.setExpanded(true);
        top.getChildren().forEach(authority -> authority.setExpanded(true));
        tree.setRoot(top);
        tree.getSelectionModel().clearSelection();
        before.flatMap(id -> find(top, id))
                .or(() -> top.getChildren().stream().findFirst())
                .ifPresent(tree.getSelectionModel()::select);
        showState();
    }

    private void showState() {
        boolean nodes = trustMode.isSelected();
        boolean any = nodes
                ? !trust.getItems().isEmpty()
                : tree.getRoot() != null && !tree.getRoot().isLeaf();
        split.setVisible(any && treeMode.isSelected());
        trust.setVisible(any && nodes);
        if (any || signingMode.isSelected()) {
            state.hide();
        } else if (nodes
                && certificateSearch.getText().isBlank()
                && !model.chosen.get().items().isEmpty()) {
            state.empty(Feather.SERVER, "trust.none");
        } else {
            ScanHeader.explainEmpty(desk, model, state);
        }
    }

    private Optional<InventoryItem> selected() {
        return Optional.ofNullable(tree.getSelectionModel().getSelectedItem())
                .map(TreeItem::getValue)
                .map(AuthorityTree::item);
    }

    /** Returns the CA of what is selected in the tree or, with nothing selected there, that of the sidebar's cluster. */
    private Optional<ClusterCa> meant() {
        Optional<InventoryItem> item = selected().filter(each -> treeMode.isSelected());
        return item.isPresent()
                ? ClusterCa.of(item.get(), model.chosen.get(), session)
                : Optional.of(desk.cluster()).filter(name -> !name.isEmpty()).map(ClusterCa::inFiles);
    }
    /** Returns the nodes of the selected certificate or, for a CA, all. */
    private List<String> nodesMeant(String cluster) {
        List<String> nodes =
                selected().filter(item -> treeMode.isSelected() && item.kind() != InventoryItem.Kind.AUTHORITY).stream()
                        .flatMap(item -> item.sightings().stream())
                        .filter(each ->
                                each.cluster().equals(cluster) && !each.node().isEmpty())
                        .map(each -> each.node())
                        .distinct()
                        .toList();
        return nodes.isEmpty() ? List.of("*") : nodes;
    }

    /** Says what a CA has signed, and how many nodes trust it. */
    private String reachOf(AuthorityTree branch, @Nullable InventoryItem item) {
        long trusting = item == null
                ? 0
                : model.chosen.get().nodes().stream()
                        .filter(node -> node.roots().contains(item.id()))
                        .count();
        StringJoiner parts = new StringJoiner(", ");
        if (trusting > 0) {
            parts.add(Texts.get("authorities.trusted", PlainText.count(trusting, "node")));
        }
        if (!branch.signed().isEmpty()) {
            parts.add(Texts.get("authorities.signed", branch.signed().size()));
        }
        return parts.toString();
    }

    private void showDetails() {
        Placeholder absent = new Placeholder();
        TreeItem<AuthorityTree> chosen = tree.getSelectionModel().getSelectedItem();
        if (chosen != null && isFold(chosen.getValue())) {
            absent.empty(Feather.LAYERS, chosen.getValue().name(), Texts.get("authorities.folded.text"));
        } else {
            absent.empty(Feather.HELP_CIRCLE, "authorities.absent");
        }
        details.getChildren()
                .setAll(selected()
                        .<Node>map(item -> new ItemDetails(desk, model.chosen.get(), item, actionsFor(item)))
                        .orElse(absent));
        showComparing();
    }

    private Node[] actionsFor(InventoryItem item) {
        return item.hasCertificate()
                ? new Node[] {Views.button(Texts.get("compare.start"), () -> pin(item), "row-action")}
                : new Node[0];
    }

    private void pin(@Nullable InventoryItem item) {
        pinned = item;
        showComparing();
        tree.requestFocus();
    }

    private void showComparing() {
        InventoryItem first = pinned;
        if (first == null) {
            comparing.clear();
            return;
        }
        Optional<InventoryItem> second =
                selected().filter(item -> item.hasCertificate() && !item.id().equals(first.id()));
        Runnable open = () -> {
            pin(null);
            new CompareDialog().open(desk.dialogs(), first, second.orElseThrow());
        };
        Button compare = Views.button(Texts.get("compare.action"), open, Styles.ACCENT, "row-action");
        compare.setDisable(second.isEmpty());
        comparing.show(Tone.INFO, Texts.get("compare.choose", ItemTexts.distinct(first)), "");
        comparing.getChildren().addAll(compare, Views.button(Texts.get("cancel"), () -> pin(null), "row-action"));
    }

    private Region row(AuthorityTree branch) {
        InventoryItem item = branch.item();
        Label name =
                new Label(branch.name().isEmpty() ? Texts.get("authorities.unknown") : PlainText.line(branch.name()));
        Ikon icon = isFold(branch) ? Feather.LAYERS : item == null ? Feather.HELP_CIRCLE : ItemTexts.icon(item);
        Label note = Views.growing(Views.label(
                item == null || item.kind() == InventoryItem.Kind.AUTHORITY
                        ? reachOf(branch, item)
                        : ItemTexts.where(item),
                "muted"));
        note.setMinWidth(0);
        note.visibleProperty().bind(note.widthProperty().greaterThan(40));
        note.setPrefWidth(0);
        HBox row = Views.row(8, Views.entry(icon, 6, name), note);
        if (branch.crossSigned()) {
            row.getChildren().add(Tone.NEUTRAL.badge(Texts.get("authorities.cross"), Feather.SHUFFLE));
        }
        if (item != null && item.isPressing()) {
            row.getChildren().add(ItemTexts.badge(item));
        }
        row.setPadding(new Insets(0, 8, 0, 0));
        return Views.spoken(item == null ? name.getText() : ItemTexts.summary(item, session.now()), row);
    }
    /** Many certificates with nothing wrong fold into one branch, so that the CAs and the findings stay in sight. */
    private static TreeItem<AuthorityTree> branch(AuthorityTree tree) {
        TreeItem<AuthorityTree> branch = new TreeItem<>(tree);
        Map<Boolean, List<TreeItem<AuthorityTree>>> byCalm = tree.signed().stream()
                .collect(Collectors.partitioningBy(
                        each -> each.item() != null
                                && each.item().kind() != InventoryItem.Kind.AUTHORITY
                                && !each.item().isPressing(),
                        Collectors.mapping(AuthoritiesController::branch, Collectors.toList())));
        List<TreeItem<AuthorityTree>> calm = requireNonNull(byCalm.get(true));
        branch.getChildren().setAll(requireNonNull(byCalm.get(false)));
        if (calm.size() > MOST_UNFOLDED) {
            TreeItem<AuthorityTree> fold = new TreeItem<>(
                    new AuthorityTree(Texts.get("authorities.folded", calm.size()), null, false, List.of()));
            fold.getChildren().setAll(calm);
            branch.getChildren().add(fold);
        } else {
            branch.getChildren().addAll(calm);
        }
        branch.setExpanded(true);
        return branch;
    }

    private static boolean isFold(AuthorityTree branch) {
        return branch.item() == null && branch.signed().isEmpty();
    }

    private static Optional<TreeItem<AuthorityTree>> find(TreeItem<AuthorityTree> branch, String id) {
        InventoryItem item = branch.getValue().item();
        return item != null && item.id().equals(id)
                ? Optional.of(branch)
                : branch.getChildren().stream()
                        .flatMap(child -> find(child, id).stream())
                        .findFirst();
    }
}
