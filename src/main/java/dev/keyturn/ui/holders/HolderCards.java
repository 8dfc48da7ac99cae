package dev.keyturn.ui.holders;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.HolderGroup;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Draws one card of a picture: some like nodes or another place, with a line for each holder there. */
final class HolderCards {
    private static final int LINES_AT_FIRST = 10;

    private final Consumer<List<String>> showApart;
    private final Pattern root;
    private @Nullable Set<Holder> ticked;
    private Predicate<Holder> fixed = holder -> false;
    private Function<List<Holder>, List<Node>> buttons = holders -> List.of();

    /** Paths are shown without the search root, which stands for each node's "/". */
    HolderCards(String searchRoot, Consumer<List<String>> showApart) {
        this.root = Pattern.compile(
                Stream.of(searchRoot.split("\\{node}", -1)).map(Pattern::quote).collect(Collectors.joining("[^/]+")));
        this.showApart = showApart;
    }

    void tick(Set<Holder> chosen, Predicate<Holder> unchangeable) {
        ticked = chosen;
        fixed = unchangeable;
    }

    void offer(Function<List<Holder>, List<Node>> offered) {
        buttons = offered;
    }

    static HBox header(Ikon icon, String title) {
        return Views.styled(Views.row(8, new FontIcon(icon), Views.paragraph(title, "strong")), "card-header");
    }

    Region draw(HolderGroup group, Function<Holder, Mark> marks) {
        VBox body = Views.styled(new VBox(8), "card-body");
        List<HolderGroup.Line> failedFirst = group.lines().stream()
                .sorted(Comparator.comparing(line -> marks.apply(line.first()).tone() != Tone.DANGER))
                .toList();
        addLines(body, failedFirst, marks, LINES_AT_FIRST);
        return Views.styled(new VBox(headerOf(group), body), "holder-card");
    }

    /** Returns the button that shows what a picture has left out. */
    static Button more(int hidden, Runnable show) {
        return Views.button(Texts.get("picture.more", hidden), show, "row-action");
    }

    private void addLines(VBox body, List<HolderGroup.Line> lines, Function<Holder, Mark> marks, int most) {
        lines.stream().limit(most).forEach(line -> body.getChildren().add(line(line, marks)));
        if (lines.size() > most) {
            body.getChildren().add(more(lines.size() - most, () -> {
                body.requestFocus();
                body.getChildren().remove(body.getChildren().size() - 1);
                addLines(body, lines.subList(most, lines.size()), marks, 5 * LINES_AT_FIRST);
            }));
        }
    }

    private HBox headerOf(HolderGroup group) {
        List<String> nodes = group.nodes();
        if (nodes.size() < 2) {
            return header(
                    switch (group.area()) {
                        case NODES -> Feather.SERVER;
                        case CONSUL -> Feather.DATABASE;
                        case STORES -> Feather.LOCK;
                        case WORKSTATION -> Feather.MONITOR;
                        case PEOPLE -> Feather.USER;
                    },
                    nodes.isEmpty() ? Texts.of("picture.area", group.area()) : Texts.heading(nodes.get(0)));
        }
        HBox header = header(Feather.LAYERS, PlainText.count(nodes.size(), "node"));
        Views.unshrinkable((Region) header.getChildren().get(1));
        String range = nodes.size() <= 3
                ? String.join(", ", nodes)
                : Texts.get("picture.some", nodes.get(0), nodes.get(1), nodes.size() - 2);
        Label names = Views.growing(Views.paragraph(Texts.heading(range), "muted"));
        Button list = Views.button(Texts.get("picture.nodes"), () -> showApart.accept(nodes), "tiny", "show-apart");
        list.setAccessibleText(list.getText() + " " + names.getText());
        return Views.append(header, names, Views.styled(list, Styles.FLAT, Styles.ACCENT));
    }

    private Node line(HolderGroup.Line line, Function<Holder, Mark> marks) {
        Holder first = line.first();
        Mark mark = marks.apply(first);
        Label name = Views.entry(
                iconOf(first.kind()), 8, Views.paragraph(HolderWords.what(first, shortened(line.argument()))));
        if (first.isContent() || first instanceof CommandHolder) {
            name.getStyleClass().add("mono");
        }
        VBox text = Views.growing(new VBox(1, name));
        if (!mark.detail().isEmpty()) {
            boolean example = line.holders().stream()
                    .anyMatch(each -> !marks.apply(each).detail().equals(mark.detail()));
            String detail = shortened(mark.detail());
            String words = example ? Texts.get("picture.example", PlainText.line(detail)) : Texts.sentence(detail);
            text.getChildren().add(Views.paragraph(words, "muted", "small", "under-icon"));
        }
        HBox row = Views.styled(Views.row(10, text), "holder-line");
        row.setUserData(line.holders());
        row.setAccessibleText(PlainText.line(Holder.few(line.holders())) + ": " + mark.word());
        if (ticked != null) {
            row.getChildren().add(0, tickBox(ticked, line.holders(), text));
        }
        // Several buttons beside the text would leave it no room.
        List<Node> offered = buttons.apply(line.holders());
        if (offered.size() > 1) {
            text.getChildren().add(Views.styled(new FlowPane(8, 6, offered.toArray(Node[]::new)), "line-actions"));
        } else {
            row.getChildren().addAll(offered);
        }
        row.getChildren().add(mark.badge());
        return row;
    }

    private String shortened(String text) {
        return root.matcher(text).replaceAll("");
    }

    private CheckBox tickBox(Set<Holder> chosen, List<Holder> holders, Node text) {
        CheckBox box = new CheckBox();
        box.setSelected(chosen.containsAll(holders));
        box.setIndeterminate(!box.isSelected() && holders.stream().anyMatch(chosen::contains));
        box.setDisable(fixed.test(holders.get(0)));
        box.setAccessibleText(PlainText.line(Holder.few(holders)));
        box.setOnAction(event -> holders.forEach(box.isSelected() ? chosen::add : chosen::remove));
        text.setOnMouseClicked(click -> box.fire());
        return box;
    }

    private static Ikon iconOf(Holder.Kind kind) {
        return switch (kind) {
            case AGENT -> Feather.DISC;
            case SERVICES -> Feather.ACTIVITY;
            case FILE -> Feather.FILE_TEXT;
            case KV, CONFIG -> Feather.HASH;
            case QUERY -> Feather.SEARCH;
            case STORE -> Feather.LOCK;
            case RUN -> Feather.TERMINAL;
            case RESTART -> Feather.POWER;
            case PROCESS -> Feather.CPU;
            case MANUAL -> Feather.USER;
            case KEYTURN -> Feather.KEY;
        };
    }
}
