package dev.keyturn.ui.overview;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cert.inventory.view.Outage;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Concern;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows whether the chosen cluster is safe, what needs the administrator today and, for a new one, what is left to set up. */
public final class OverviewView extends PageView {

    private final InventoryModel model;
    private final BackgroundTask asking = new BackgroundTask();
    private final BackgroundTask judging = new BackgroundTask();
    private final VBox content = new VBox(14);
    private final ReachTest reach;
    private CertificateFacts certificates = CertificateFacts.NONE;
    private @Nullable TokenFacts tokens;
    private @Nullable KeyturnException unreadTokens;

    public OverviewView(ViewContext desk, InventoryModel model) {
        super(desk);
        this.model = model;
        this.reach = new ReachTest(desk, this::refill);
        ScrollPane scrolling = Views.scrolling(content);
        setVgrow(scrolling, Priority.ALWAYS);
        // The scroll bar lies in the page's margin.
        setMargin(scrolling, new Insets(0, -16, 0, 0));
        content.setPadding(new Insets(0, 16, 0, 0));

        getChildren().addAll(new ScanHeader(desk, model, Page.OVERVIEW, model.chosen::get), scrolling);
        ScanHeader.acceptDrops(desk, this);
        session.cluster.subscribe((before, now) -> {
            tokens = null;
            unreadTokens = null;
            certificates = CertificateFacts.NONE;
        });
        Views.onChange(this::judgeCertificates, model.inventory, session.cluster, session.minute);
        judgeCertificates();
        Views.onChange(
                this::refill,
                model.scanning(),
                session.procedures,
                session.schedules,
                session.damage,
                session.unsent,
                session.ghosts,
                session.hosts,
                session.signers,
                session.minute,
                session.cluster,
                sceneProperty());
        Views.onChange(this::tryHostAccess, session.cluster, session.hosts, sceneProperty());
        Views.onChange(
                this::askForTokens,
                session.cluster,
                session.clusters,
                session.notes,
                model.scanning(),
                sceneProperty());
    }

    @Override
    public void refresh() {
        model.scan();
        askForTokens();
        reach.run();
    }

    private void tryHostAccess() {
        if (getScene() != null && session.chosenCluster().isPresent()) {
            reach.runIfDue();
        }
    }

    private void judgeCertificates() {
        Inventory everything = model.inventory.get();
        String cluster = session.cluster.get();
        judging.startInTurn(
                () -> CertificateFacts.of(everything, cluster, session.now()),
                facts -> {
                    certificates = facts;
                    refill();
                },
                desk.dialogs()::report);
    }

    private void askForTokens() {
        String cluster = session.cluster.get();
        asking.cancel();
        if (getScene() != null && session.chosenConsul().isPresent()) {
            asking.start(
                    () -> TokenFacts.read(session.workspace, cluster, session.now()),
                    facts -> show(facts, null),
                    failure -> show(null, failure));
        }
    }

    private void show(@Nullable TokenFacts facts, @Nullable KeyturnException failure) {
        tokens = facts;
        unreadTokens = failure;
        refill();
    }

    /** The keyboard stays on its row, although the row is made anew. */
    private void refill() {
        if (getScene() == null) {
            return;
        }
        Node focused = getScene().getFocusOwner();
        boolean inside = Keyboard.isWithin(content);
        List<Node> parts = parts();
        // A button that is replaced between its press and its release would do nothing.
        if (wordsIn(parts).equals(wordsIn(content.getChildren()))) {
            return;
        }
        content.getChildren().setAll(parts);
        if (inside) {
            content.lookupAll(".button").stream()
                    .filter(button ->
                            button.getUserData() != null && button.getUserData().equals(focused.getUserData()))
                    .findFirst()
                    .orElse(content)
                    .requestFocus();
        }
    }

    private static List<String> wordsIn(List<Node> nodes) {
        return nodes.stream()
                .flatMap(node -> node instanceof Labeled label
                        ? Stream.of(label.getText())
                        : node instanceof ScrollPane pane
                                ? wordsIn(List.of(pane.getContent())).stream()
                                : node instanceof Pane pane
                                        ? wordsIn(pane.getChildren()).stream()
                                        : Stream.<String>empty())
                .toList();
    }

    private List<Node> parts() {
        Inventory inventory = certificates.inventory();
        boolean scanned = inventory.time().isPresent();
        List<Node> parts = new ArrayList<>();
        parts.add(tiles(scanned));
        List<Concern> concerns = concerns();
        Node needs = panel(Texts.get("overview.needs"), concerns, scanned ? "overview.calm" : "overview.waiting");
        List<Concern> setup =
                session.chosenCluster().isEmpty() ? List.of() : SetupChecklist.of(desk, reach, tokens, inventory);
        // Only a cluster that has yet to be reached begins with its checklist.
        boolean fresh = session.hosts.get().of(session.cluster.get()).isEmpty()
                && concerns.stream().noneMatch(each -> each.tone() == Tone.DANGER);
        parts.add(needs);
        if (!setup.isEmpty()) {
            parts.add(fresh ? 1 : 2, panel(Texts.get("setup.title", desk.cluster()), setup, ""));
        }
        parts.add(Notice.ofUnchecked(inventory.unchecked()));
        List<Concern> next =
                certificates.next().stream().map(item -> next(inventory, item)).toList();
        Runnable showAll = () -> desk.navigation().showExpiry(ItemFilter.Sort.ALL);
        Button timeline =
                Views.button(Texts.get("overview.timeline"), showAll, Styles.FLAT, Styles.ACCENT, "row-action");
        parts.add(panel(Texts.get("overview.next"), next, scanned ? "overview.undated" : "overview.waiting", timeline));
        if (!inventory.notes().isEmpty()) {
            parts.add(Notice.of(
                    Tone.NEUTRAL,
                    Texts.get("overview.notes"),
                    "",
                    Views.lines(inventory.notes().stream().map(Texts::sentence).toList())));
        }
        return parts;
    }

    private List<Concern> concerns() {
        Concerns concerns = new Concerns(desk);
        Optional<Outage> outage = certificates.outage();
        concerns.addProcedures();
        concerns.addSchedules();
        outage.ifPresent(concerns::addOutage);
        Optional.ofNullable(tokens).ifPresent(concerns::addTokens);
        // What cannot be read in an outage has that one cause.
        if (outage.isEmpty() || tokens != null) {
            Optional.ofNullable(unreadTokens).ifPresent(concerns::addUnreadTokens);
            session.chosenConsul().ifPresent(any -> concerns.addGhosts());
        }
        concerns.addCertificates(certificates);
        concerns.addOtherClusters(certificates);
        return concerns.sorted();
    }

    private Concern next(Inventory inventory, InventoryItem item) {
        String limit = item.limit()
                .map(link -> ", " + Texts.get("overview.limit", Texts.heading(link.name())))
                .orElse("");
        return new Concern(
                Tone.NEUTRAL,
                ItemTexts.left(item.end(), session.now()),
                Texts.heading(item.name()) + " \u00b7 " + ItemTexts.where(item),
                ItemTexts.kind(item) + ", " + PlainText.time(item.end()) + limit,
                Texts.get("overview.details"),
                () -> ItemDetails.open(desk, inventory, item));
    }

    private Node tiles(boolean scanned) {
        List<Node> tiles = new ArrayList<>();
        if (session.chosenConsul().isPresent()) {
            Optional<TokenFacts> facts = Optional.ofNullable(tokens);
            Optional<TokenFacts> mapped = facts.filter(each -> each.map() != null);
            Optional<GhostCounts.Last> ghosts = session.ghosts.get().of(desk.cluster());
            tiles.add(tile("tokens", facts.map(each -> each.tokens().all().size()), Tone.NEUTRAL));
            tiles.add(tile("late", facts.map(each -> each.overdue().size()), Tone.WARNING));
            tiles.add(tile("unheld", mapped.map(each -> each.unheld().size()), Tone.NEUTRAL));
            tiles.add(tile("ghosts", ghosts.map(last -> last.ghosts().size()), Tone.DANGER));
        }
        Optional<CertificateFacts> known = scanned ? Optional.of(certificates) : Optional.empty();
        tiles.add(tile("critical", known.map(CertificateFacts::critical), Tone.DANGER));
        tiles.add(tile("warnings", known.map(CertificateFacts::warnings), Tone.WARNING));
        return new HBox(12, tiles.toArray(Node[]::new));
    }

    private static Node panel(String title, List<Concern> rows, String emptyKey, Node... actions) {
        return Concern.panel(title, rows.stream().map(Concern::draw).toList(), emptyKey, actions);
    }

    /** A figure that is not known is a dash, never a zero. */
    private static Node tile(String key, Optional<? extends Number> count, Tone ifAny) {
        Label figure = Views.label(
                count.map(known -> "%,d".formatted(known.longValue())).orElse("\u2013"), "tile-figure");
        figure.setId("count-" + key);
        VBox tile = new VBox(figure, Views.paragraph(Texts.get("overview." + key), "muted"));
        Tone tone = count.filter(known -> known.longValue() > 0).isPresent() ? ifAny : Tone.NEUTRAL;
        tile.setPrefWidth(100);
        return Views.growing(Views.styled(tile, "tile", tone.style()));
    }
}
