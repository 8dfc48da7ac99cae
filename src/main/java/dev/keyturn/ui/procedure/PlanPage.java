package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.TokenPlan;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.CodeLink;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TitledPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.util.Subscription;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows a plan: its size in one line, what blocks it, its picture, what to beware of, and the steps folded away. */
public final class PlanPage extends StackPane {

    private static final int MOST_UNFOLDED = 30;

    /** The plan is null while there is none. It follows the overrides that are ticked. */
    public final ObjectProperty<@Nullable Plan> plan = new SimpleObjectProperty<>();

    /** These are the blockers that are accepted. One that a new plan has again, word for word, stays so. */
    private final Map<ErrorCode, List<Blocker>> accepted = new HashMap<>();

    private final BackgroundTask planning = new BackgroundTask();
    private Subscription following = Subscription.EMPTY;
    private final ViewContext desk;
    private final Request request;
    private final Runnable change;
    private final VBox content = Views.styled(new VBox(), "sheet-body");
    private final Placeholder state = new Placeholder();
    private Runnable replan = () -> {};

    /** What the plan was made from, as far as its page needs that. */
    public interface Request {
        /** Returns what stands between a plan's blockers and its steps. {@code replan} makes the plan again. */
        default List<Node> details(Plan plan, Runnable replan) {
            return List.of();
        }

        /** Returns what adds holders to the request, if it takes any. */
        Optional<Consumer<List<Holder>>> holderSink();
    }

    /** {@code change} goes back to where the request is made. */
    public PlanPage(ViewContext desk, Request request, Runnable change) {
        this.desk = desk;
        this.request = request;
        this.change = change;
        ScrollPane scrolling = Views.spoken(Texts.get("wizard.step.plan"), Views.reading(content));
        scrolling.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        getChildren().addAll(scrolling, state);
        Session session = desk.session();
        // A remedy changes one of these, or is carried out in another view.
        sceneProperty().subscribe((before, scene) -> {
            following.unsubscribe();
            if (scene != null) {
                following = Subscription.combine(
                        Stream.of(session.hosts, session.clusters, session.signers, session.stores, session.unreviewed)
                                .map(setting -> setting.subscribe((was, is) -> replanIfShown()))
                                .toArray(Subscription[]::new));
                replanIfShown();
            }
        });
    }

    private void replanIfShown() {
        if (plan.get() != null) {
            replan.run();
        }
    }

    /** {@code again} reads the first page anew. */
    public void make(Supplier<Plan> work, Runnable again) {
        clear();
        replan = again;
        state.loading(Texts.get("plan.loading"));
        planning.start(work, made -> show(made, again), failure -> state.failed(failure, again));
    }

    /** Returns a button that copies the command which carries the plan out. */
    public Button copyButton() {
        Button copy = SecretClipboard.button(
                "plan.copy", Feather.TERMINAL, () -> requireNonNull(plan.get()).asCommand());
        copy.disableProperty().bind(plan.isNull());
        return copy;
    }

    /** Returns a value that is true while there is no plan that can start. */
    ObservableValue<Boolean> notReady() {
        return plan.map(made -> !made.canStart()).orElse(true);
    }

    public void discard() {
        accepted.clear();
        clear();
    }

    private void clear() {
        planning.cancel();
        if (Keyboard.isWithin(content)) {
            requestFocus();
        }
        plan.set(null);
        content.getChildren().clear();
    }

    private void show(Plan made, Runnable again) {
        state.hide();
        accepted.entrySet()
                .removeIf(each -> !each.getValue()
                        .equals(made.openBlockers().stream()
                                .filter(blocker -> blocker.code() == each.getKey())
                                .toList()));
        plan.set(accepted.isEmpty() ? made : made.accepting(accepted.keySet()));
        List<Holder> holders = HolderWords.knownTo(made);
        Label summary = Views.growing(Views.paragraph(made.summary(), "plan-summary"));
        content.getChildren()
                .add(Views.row(8, summary, Views.button(Texts.get("plan.again"), again, "row-action", "replan")));
        // An ambiguous token is asked about among the details.
        made.openBlockers().stream()
                .filter(each -> each.code() != ErrorCode.AGENT_TOKEN_AMBIGUOUS || !(made instanceof BatchPlan))
                .collect(Collectors.groupingBy(Blocker::code, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(alike -> content.getChildren().add(blocker(alike, holders)));
        content.getChildren().addAll(request.details(made, again));
        content.getChildren().add(Notice.ofUnchecked(HolderPhrases.within(made.notChecked(), holders)));
        if (made instanceof TokenPlan ofToken) {
            content.getChildren().add(picture(List.of(ofToken)));
        } else if (made instanceof BatchPlan batch && batch.hasWork()) {
            content.getChildren().add(picture(batch.plans()));
        }
        made.warnings()
                .forEach(warning -> content.getChildren().add(Notice.warning(HolderPhrases.within(warning, holders))));
        if (!made.steps().isEmpty()) {
            content.getChildren().add(steps(made));
        }
    }

    private Node picture(List<? extends TokenPlan> plans) {
        Map<Holder, Mark> marks = new LinkedHashMap<>();
        for (TokenPlan made : plans) {
            made.deliveries().forEach(each -> marks.put(each.holder(), Mark.planned()));
            holdersLifting(made.blockers()).forEach(holder -> marks.put(holder, Mark.danger("picture.missed")));
        }
        TokenPicture picture = new TokenPicture(desk);
        picture.show(
                plans.stream().map(TokenPlan::subject).toList(),
                marks,
                Views.paragraph(Texts.get("picture.none"), "muted", "empty-card"));
        return picture;
    }

    /** They are open from the start only where nothing else tells what would happen. */
    private static Node steps(Plan made) {
        VBox phases = new VBox(8);
        TitledPane pane = Views.withId("plan-steps", Views.disclosure(Texts.get("plan.steps"), phases));
        boolean pictured =
                made instanceof TokenPlan ofToken ? ofToken.terms().grants() == null : made instanceof BatchPlan;
        pane.setExpanded(!pictured && made.steps().size() <= MOST_UNFOLDED);
        pane.expandedProperty().subscribe(open -> {
            if (open && phases.getChildren().isEmpty()) {
                List<Holder> holders = HolderWords.knownTo(made);
                made.steps().stream()
                        .collect(Collectors.groupingBy(
                                Plan.Step::phase,
                                LinkedHashMap::new,
                                Collectors.mapping(
                                        step -> HolderPhrases.within(step.text(), holders), Collectors.toList())))
                        .forEach((name, changes) -> phases.getChildren().add(phase(name, changes)));
            }
        });
        return pane;
    }

    private static List<Holder> holdersLifting(List<Blocker> blockers) {
        return blockers.stream()
                .flatMap(each -> each.holders().stream())
                .distinct()
                .map(Holder::parse)
                .toList();
    }

    private static String labelFor(List<Holder> lifting) {
        Holder first = lifting.get(0);
        if (lifting.size() == 1) {
            return Texts.get("remedy.add_holder", PlainText.shorten(HolderWords.of(first), 60));
        }
        return lifting.stream()
                        .allMatch(each ->
                                each instanceof RestartHolder && each.argument().equals(first.argument()))
                ? Texts.get("remedy.add_restarts", PlainText.shorten(first.argument(), 40), lifting.size())
                : Texts.get("remedy.add_holders", lifting.size());
    }

    private FlowPane remedies(List<Blocker> alike) {
        FlowPane buttons = new FlowPane(8, 8);
        List<Holder> lifting = holdersLifting(alike);
        for (Remedy remedy : alike.stream()
                .flatMap(each -> Remedy.of(each).stream())
                .distinct()
                .sorted(Comparator.comparing(each -> each != Remedy.ADD_HOLDERS))
                .toList()) {
            Optional<Button> button = switch (remedy) {
                case ADD_HOLDERS ->
                    request.holderSink()
                            .map(sink -> RemedyButtons.button(remedy, labelFor(lifting), () -> {
                                sink.accept(lifting);
                                replan.run();
                            }));
                case CHANGE_REQUEST -> Optional.of(RemedyButtons.button(remedy, Texts.of("remedy", remedy), change));
                default ->
                    RemedyButtons.of(
                            desk,
                            remedy,
                            alike.stream()
                                    .flatMap(each -> Stream.ofNullable(each.node()))
                                    .toList());
            };
            button.ifPresent(buttons.getChildren()::add);
        }
        VBox.setMargin(buttons, new Insets(4, 0, 0, 0));
        Views.show(buttons, !buttons.getChildren().isEmpty());
        return buttons;
    }

    /** There is one box for each code, since a code is accepted as a whole. */
    private Notice blocker(List<Blocker> alike, List<Holder> holders) {
        Blocker first = alike.get(0);

        String message = HolderPhrases.sentence(first.message(), holders);
        String remedy = HolderPhrases.sentence(first.remedy(), holders);
        VBox more = new VBox(4);
        more.getChildren().addAll(new CodeLink(first.code(), more), remedies(alike));
        // The picture shows where holders are missing, so of those one example is enough.
        List<String> others = alike.size() > 2
                        && alike.stream().noneMatch(each -> each.holders().isEmpty())
                ? List.of(Texts.get("plan.alike", alike.size() - 1))
                : alike.stream()
                        .skip(1)
                        .map(each -> Texts.get("plan.also", HolderPhrases.sentence(each.message(), holders)))
                        .toList();
        if (!others.isEmpty()) {
            more.getChildren().add(0, Views.lines(others));
        }
        if (!first.code().canBeAccepted()) {
            return Notice.of(Tone.DANGER, message, remedy, more);
        }
        CheckBox accept = new CheckBox(Texts.get("plan.accept", first.code().consequence()));
        accept.setId("accept-" + first.code().word());
        accept.setWrapText(true);
        accept.setSelected(accepted.containsKey(first.code()));
        accept.selectedProperty().subscribe((before, ticked) -> {
            accepted.remove(first.code());
            if (ticked) {
                accepted.put(first.code(), alike);
            }
            plan.set(requireNonNull(plan.get()).accepting(accepted.keySet()));
        });
        VBox.setMargin(accept, new Insets(4, 0, 0, 0));
        return Notice.of(Tone.DANGER, message, remedy, more, accept);
    }

    /** A phase that has no icon of its own is a node. */
    private static Node phase(String phase, List<String> changes) {
        Ikon icon = switch (phase) {
            case "issue", "step 1", "install" -> Feather.PLUS_CIRCLE;
            case "deliver", "use" -> Feather.SEND;
            case "nodes" -> Feather.SERVER;
            case "wait" -> Feather.CLOCK;
            case "trial" -> Feather.EYE;
            case "dismiss" -> Feather.SLASH;
            case "edit", "files" -> Feather.EDIT_2;
            case "step 2", "CA" -> Feather.SHIELD;
            case "step 3" -> Feather.AWARD;
            case "step 4" -> Feather.USERS;
            case "step 5", "remove" -> Feather.MINUS_CIRCLE;
            default -> null;
        };
        Label name = Views.paragraph(
                icon == null ? PlainText.line(phase) : Character.toUpperCase(phase.charAt(0)) + phase.substring(1),
                "phase-name");
        name.setGraphic(new FontIcon(requireNonNullElse(icon, Feather.SERVER)));
        name.setPrefWidth(110);
        return Views.styled(new HBox(name, Views.growing(Views.bullets(changes))), "phase");
    }
}
