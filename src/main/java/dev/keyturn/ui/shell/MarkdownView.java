package dev.keyturn.ui.shell;

import static java.util.Objects.requireNonNull;

import dev.keyturn.ui.common.Views;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.text.TextFlow;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableHead;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** Draws the Markdown that the manual uses: headings, paragraphs, lists, code, tables and links. Pictures are left out. */
final class MarkdownView extends VBox {
    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();

    private final Consumer<String> follow;
    private final Map<String, Region> headings = new HashMap<>();

    MarkdownView(String markdown, Consumer<String> follow) {
        super(10);
        this.follow = follow;
        getStyleClass().add("markdown");
        childrenOf(PARSER.parse(markdown)).forEach(block -> getChildren().add(block(block)));
    }

    /** Returns the heading that a link names, as GitHub spells such names. */
    Optional<Region> heading(String anchor) {
        return Optional.ofNullable(headings.get(anchor));
    }

    private Region block(Node block) {
        if (block instanceof FencedCodeBlock code) {
            return Views.paragraph(code.getLiteral().stripTrailing(), "code");
        }
        if (block instanceof TableBlock) {
            return table(block);
        }
        if (block instanceof ListBlock) {
            VBox list = new VBox(4);
            for (Node item : childrenOf(block)) {
                VBox parts = Views.growing(new VBox(6));
                childrenOf(item).forEach(part -> parts.getChildren().add(block(part)));
                String mark = block instanceof OrderedList ? (list.getChildren().size() + 1) + "." : "\u2022";
                list.getChildren().add(new HBox(8, Views.unshrinkable(Views.label(mark)), parts));
            }
            return list;
        }
        TextFlow flow = new TextFlow();
        if (block instanceof Heading) {
            String title = TextContentRenderer.builder().build().render(block).strip();
            headings.put(
                    title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'), flow);
        }
        addInline(
                flow,
                block,
                block instanceof Heading heading
                        ? "heading-" + heading.getLevel()
                        : block.getParent() != null && block.getParent().getParent() instanceof TableHead
                                ? "bold"
                                : "plain");
        return flow;
    }

    private Region table(Node table) {
        GridPane grid = new GridPane(14, 8);
        grid.getStyleClass().add("phase");
        for (Node part : childrenOf(table)) {
            for (Node row : childrenOf(part)) {
                grid.addRow(
                        grid.getRowCount(),
                        childrenOf(row).stream().map(this::block).toArray(Region[]::new));
            }
        }
        for (int i = 0; i < grid.getColumnCount(); i++) {
            ColumnConstraints column = new ColumnConstraints();
            column.setPercentWidth(i == 0 ? 28 : 72.0 / (grid.getColumnCount() - 1));
            grid.getColumnConstraints().add(column);
        }
        return grid;
    }

    private void addInline(TextFlow flow, Node parent, String style) {
        for (Node part : childrenOf(parent)) {
            if (part instanceof Link link && link.getDestination().matches("#.*|.*\\.md(#.*)?")) {
                Hyperlink hyperlink = new Hyperlink(
                        TextContentRenderer.builder().build().render(requireNonNull(link.getFirstChild())));
                hyperlink.setOnAction(event -> follow.accept(link.getDestination()));
                flow.getChildren().add(hyperlink);
            } else if (part instanceof Code code) {
                flow.getChildren().add(text(code.getLiteral(), "fixed"));
            } else if (part instanceof Text words) {
                flow.getChildren().add(text(words.getLiteral(), style));
            } else if (part instanceof SoftLineBreak) {
                flow.getChildren().add(text(" ", style));
            } else if (!(part instanceof Image)) {
                addInline(flow, part, part instanceof StrongEmphasis ? "bold" : style);
            }
        }
    }

    private static javafx.scene.text.Text text(String words, String style) {
        return Views.styled(new javafx.scene.text.Text(words), "cell-text", style);
    }

    private static List<Node> childrenOf(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
                .toList();
    }
}
