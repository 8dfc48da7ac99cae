package dev.keyturn.ui.rotations;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.RestartHolder;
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
import dev.keyturn.ui.holders.HolderEditor;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.procedure.GraceChoice;
import dev.keyturn.ui.procedure.TrialChoice;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javafx.beans.InvalidationListener;
import javafx.beans.WeakInvalidationListener;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** The wizard's first page: who has the token, and how long to watch. */
final class HoldersPage implements FirstPage {
    private final Session session;
    private final String cluster;
    private final ListedToken token;
    private final List<Grant> grants;
    private final HolderEditor editor;
    private final TokenPicture picture;
    private final Placeholder state = new Placeholder();
    private final BackgroundTask searching = new BackgroundTask();
    private final Map<Holder, Mark> offered = new LinkedHashMap<>();
    private final Set<Holder> ticked = new HashSet<>();
    private final Region root;
    private final InvalidationListener searchingAgain = any -> search();
    private List<Holder> possibleAgents = List.of();
    private Runnable afterSearch = () -> {};

    @FXML
    private ScrollPane choices;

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
    private GraceChoice grace;

    @FXML
    private CheckBox initialManagement;

    /** With no grants, the new token has the old one's. */
    HoldersPage(ViewContext desk, ListedToken token, List<Grant> grants) {
        this.grants = grants;
        this.session = desk.session();
        this.cluster = session.cluster.get();
        this.token = token;
        this.editor = new HolderEditor(desk);
        this.picture = new TokenPicture(desk);
        this.root = Views.load(this, "holders-page.fxml");
        picture.tick(ticked, HoldersPage::isFixed);
        picture.offer(this::editButton);
        choices.setContent(picture);
        state.getStyleClass().add("empty-card");
        adding.getChildren().add(0, editor);
        editor.onEnter(this::add);
        Views.show(initialManagement, token.is(TokenMark.MANAGEMENT) || token.is(TokenMark.INITIAL_MANAGEMENT));
        initialManagement.setSelected(token.is(TokenMark.INITIAL_MANAGEMENT));
        // New host access finds more, also while the plan is in front.
        session.hosts.addListener(new WeakInvalidationListener(searchingAgain));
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
    public Optional<Consumer<List<Holder>>> holderSink() {
        return Optional.of(holders -> holders.forEach(this::choose));
    }

    @Override
    public Optional<Supplier<Plan>> request() {
        if (!editor.isBlank() && !addTyped()) {
            return Optional.empty();
        }
        Boolean said = initialManagement.isSelected() == token.is(TokenMark.INITIAL_MANAGEMENT)
                ? null
                : initialManagement.isSelected();
        RotationRequest request = new RotationRequest(
                token.accessor(),
                offered.keySet().stream().filter(ticked::contains).toList(),
                trial.getValue().orElse(null),
                Set.of(),
                said,
                List.of(),
                GrantNames.of(grants),
                grace.getValue().orElse(null));
        return Optional.of(() -> session.workspace.tokens().plan(cluster, request));
    }

    /** Keyturn itself is always served, and a process never can be. */
    private static boolean isFixed(Holder holder) {
        return holder.equals(Holder.KEYTURN) || holder instanceof ProcessHolder;
    }

    private void search() {
        offered.entrySet().removeIf(each -> possibleAgents.contains(each.getKey()) && !ticked.contains(each.getKey()));
        state.loading(Texts.get("wizard.searching"));
        draw();
        searching.start(
                () -> session.workspace.tokens().holders(cluster, token),
                found -> {
                    state.empty(Feather.SEARCH, "wizard.none");
                    suggest(found.suggestions());
                    unchecked.showUnchecked(found.unchecked());
                    afterSearch.run();
                },
                failure -> state.failed(failure, this::search));
    }

    /** A process is left out where its restart says the same. */
    private void suggest(List<HolderSearch.Suggestion> suggestions) {
        possibleAgents = suggestions.stream()
                .filter(each -> each.basis() == HolderSearch.Basis.POSSIBLE && each.holder() instanceof AgentHolder)
                .map(HolderSearch.Suggestion::holder)
                .toList();
        Set<String> ofRestarts = suggestions.stream()
                .filter(each -> each.holder() instanceof RestartHolder)
                .map(HolderSearch.Suggestion::evidence)
                .collect(Collectors.toSet());
        for (HolderSearch.Suggestion each : suggestions) {
            if (!(each.holder() instanceof ProcessHolder && ofRestarts.contains(each.evidence()))
                    && offered.putIfAbsent(each.holder(), Mark.of(each.basis(), each.evidence())) == null
                    && each.byDefault()) {
                ticked.add(each.holder());
            }
        }
        draw();
    }

    /** Ticks the holder, after adding it if it is not on offer. */
    private void choose(Holder holder) {
        String effect = Texts.of(holder.nodes().isEmpty() ? "kind.effect" : "kind.effect.nodes", holder.kind());
        offered.putIfAbsent(holder, new Mark(Tone.NEUTRAL, Feather.PLUS, Texts.get("basis.added"), effect));
        ticked.add(holder);
    }

    private void draw() {
        chooseAll.setDisable(offered.isEmpty());
        picture.show(token.token(), offered, state);
        picture.redraw();
    }

    /** A guess is never ticked unasked, since it could overwrite another token. The plan offers each agent that is left out. */
    @Override
    public List<Node> details(Plan plan, Runnable replan) {
        afterSearch = replan;
        List<Holder> guessed = possibleAgents.stream()
                .filter(holder -> !ticked.contains(holder))
                .toList();
        if (guessed.isEmpty()) {
            return List.of();
        }
        Runnable tickAll = () -> {
            ticked.addAll(guessed);
            replan.run();
        };
        String action = Texts.get("plan.possible.add", PlainText.count(guessed.size(), "agent"));
        Button add = Views.button(action, tickAll, "row-action", "add-possible");
        String agents = Texts.few(guessed, holder -> holder.nodes().get(0).text());
        return List.of(
                Notice.of(Tone.WARNING, Texts.get("plan.possible", agents), Texts.get("plan.possible.text"), add));
    }

    @Override
    public void entered() {
        afterSearch = () -> {};
        draw();
    }

    @FXML
    private void add() {
        addTyped();
    }

    private boolean addTyped() {
        try {
            choose(editor.holder());
            editor.clear();
            mistake.clear();
            draw();
            return true;
        } catch (BadInputException e) {
            mistake.show(Tone.DANGER, Texts.sentence(e.messageAndHint()), "");
            return false;
        }
    }

    @FXML
    private void chooseAll() {
        offered.keySet().stream().filter(holder -> !isFixed(holder)).forEach(ticked::add);
        draw();
    }

    /** A unit's name may be a guess, so a proposed restart can be taken into the fields. */
    private List<Node> editButton(List<Holder> holders) {
        if (!(holders.get(0) instanceof RestartHolder)
                || holders.stream().map(Holder::argument).distinct().count() > 1) {
            return List.of();
        }
        Runnable edit = () -> {
            holders.forEach(offered::remove);
            draw();
            editor.fill(holders);
        };
        return List.of(Views.button(Texts.get("wizard.edit"), edit, "row-action", "edit-holder"));
    }
}
