package dev.keyturn.ui.holders;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.host.Hosts;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.HolderGroup;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.shape.Line;
import org.kordamp.ikonli.feather.Feather;

/** Draws a token with its grants, or the tokens of a batch, on the left, and its holders on the right. Like nodes fold into one card. */
public final class TokenPicture extends HBox {
    private static final int CARDS_AT_FIRST = 12;
    private static final int MOST_TOKENS = 6;
    private static final double LINK_HEIGHT = 19.5;
    private static final double LINK_WIDTH = 32;

    private final ViewContext desk;
    private final HolderCards cards;
    private final VBox token = new VBox();
    private final Pane links = new Pane();
    private final VBox holders = Views.growing(new VBox(8));
    private final Set<String> apart = new HashSet<>();
    private List<AclToken> subjects = List.of();
    private Map<Holder, Mark> marks = Map.of();
    private Node whenEmpty = new Region();
    private int mostCards = CARDS_AT_FIRST;

    public TokenPicture(ViewContext desk) {
        this.desk = desk;
        this.cards = new HolderCards(
                desk.workspace().wiring().environment().getOrDefault(Hosts.SEARCH_ROOT, ""), this::showApart);
        getStyleClass().add("picture");
        token.getStyleClass().add("token-card");
        token.setMaxHeight(USE_PREF_SIZE);
        token.prefWidthProperty().bind(widthProperty().multiply(0.26));
        links.setMinWidth(LINK_WIDTH);
        links.setMaxWidth(LINK_WIDTH);
        holders.setPrefWidth(0);
        getChildren().addAll(token, links, holders);
    }

    /** Gives each line a tick box. The set has the holders that are ticked, and is changed in place. */
    public void tick(Set<Holder> ticked, Predicate<Holder> fixed) {
        cards.tick(ticked, fixed);
    }

    /** Gives each line the buttons for its holders. */
    public void offer(Function<List<Holder>, List<Node>> buttons) {
        cards.offer(buttons);
    }

    /** It is drawn again only if something has changed, so that the keyboard stays where it is. */
    public void show(AclToken shown, Map<Holder, Mark> shownMarks, Node empty) {
        show(List.of(shown), shownMarks, empty);
    }

    public void show(List<AclToken> shown, Map<Holder, Mark> shownMarks, Node empty) {
        boolean same = shown.equals(subjects) && shownMarks.equals(marks) && !marks.isEmpty();
        if (subjects.isEmpty()
                || !subjects.get(0).accessor().equals(shown.get(0).accessor())) {
            apart.clear();
            mostCards = CARDS_AT_FIRST;
        }
        subjects = shown;
        marks = new LinkedHashMap<>(shownMarks);
        whenEmpty = empty;
        if (!same) {
            redraw();
        }
    }

    public void redraw() {
        if (subjects.isEmpty()) {
            return;
        }
        boolean focused = Keyboard.isWithin(this);
        if (subjects.size() == 1) {
            drawToken(subjects.get(0));
        } else {
            drawBatch();
        }
        List<HolderGroup> groups = new ArrayList<>(HolderGroup.fold(marks.keySet(), this::stateOf, apart));
        groups.sort(Comparator.comparing(group ->
                group.lines().stream().noneMatch(line -> markOf(line.first()).tone() == Tone.DANGER)));
        holders.getChildren()
                .setAll(groups.stream()
                        .limit(mostCards)
                        .map(group -> cards.draw(group, this::markOf))
                        .toList());
        if (groups.isEmpty()) {
            holders.getChildren().add(whenEmpty);
        }
        links.getChildren()
                .setAll(holders.getChildren().stream()
                        .flatMap(TokenPicture::linkTo)
                        .toList());
        if (groups.size() > mostCards) {
            holders.getChildren().add(HolderCards.more(groups.size() - mostCards, () -> {
                mostCards += 4 * CARDS_AT_FIRST;
                redraw();
            }));
        }
        if (focused) {
            requestFocus();
        }
    }

    /** Two failures are alike only if they have the same cause. */
    private String stateOf(Holder holder) {
        Mark mark = markOf(holder);
        return mark.word()
                + (mark.tone() == Tone.DANGER
                        ? mark.detail().replace(holder.nodes().get(0).text(), "")
                        : "");
    }

    private Mark markOf(Holder holder) {
        return requireNonNull(marks.get(holder));
    }

    private void drawToken(AclToken shown) {
        VBox grants = Views.styled(new VBox(7), "card-body");
        for (Grant grant : shown.grants()) {
            Label kind = Views.label(grant.kind().words(), "small", "muted");
            grants.getChildren().add(new VBox(Views.paragraph(Texts.heading(grant.name())), kind));
        }
        if (shown.grants().isEmpty()) {
            grants.getChildren().add(Views.paragraph(Texts.get("token.rules.none"), "muted"));
        }
        token.getChildren().setAll(HolderCards.header(Feather.KEY, Texts.get("picture.token")), grants);
    }

    private void drawBatch() {
        VBox titles = Views.styled(new VBox(7), "card-body");
        subjects.stream()
                .limit(MOST_TOKENS)
                .forEach(each -> titles.getChildren().add(Views.paragraph(Texts.heading(each.title()))));
        if (subjects.size() > MOST_TOKENS) {
            titles.getChildren().add(Views.paragraph(Texts.get("item.more", subjects.size() - MOST_TOKENS), "muted"));
        }
        token.getChildren().setAll(HolderCards.header(Feather.KEY, PlainText.count(subjects.size(), "token")), titles);
    }

    private void showApart(List<String> nodes) {
        NodePicker.open(desk, Texts.get("picture.apart"), () -> nodes, picked -> {
            apart.addAll(picked);
            redraw();
        });
    }

    private static Stream<Line> linkTo(Node card) {
        Line trunk = new Line(LINK_WIDTH / 2 + 0.5, LINK_HEIGHT, LINK_WIDTH / 2 + 0.5, 0);
        Line branch = new Line(LINK_WIDTH / 2 + 0.5, 0, LINK_WIDTH, 0);
        Stream.of(trunk.endYProperty(), branch.startYProperty(), branch.endYProperty())
                .forEach(y -> y.bind(card.layoutYProperty().add(LINK_HEIGHT)));
        List<Line> lines = List.of(new Line(0, LINK_HEIGHT, LINK_WIDTH / 2, LINK_HEIGHT), trunk, branch);
        for (Line line : lines) {
            line.getStyleClass().add("link");
            line.setManaged(false);
        }
        return lines.stream();
    }
}
