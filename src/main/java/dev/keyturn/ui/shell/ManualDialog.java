package dev.keyturn.ui.shell;

import dev.keyturn.base.file.Manual;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows the manual that is packed with the program, so that it needs neither a browser nor a network. */
final class ManualDialog {
    private static final String FIRST_PAGE = "README.md";

    private final ScrollPane page =
            Views.spoken(Texts.get("menu.manual"), Views.withId("manual", Views.reading(new Region())));

    private ManualDialog() {}

    static void open(ViewContext desk) {
        ManualDialog manual = new ManualDialog();

        manual.page.setPrefHeight(470);
        VBox body = new VBox(
                8,
                Views.button(Texts.get("manual.contents"), () -> manual.show(FIRST_PAGE), "row-action"),
                manual.page);
        body.setPrefWidth(940);
        desk.dialogs().tell(Texts.get("menu.manual"), body, () -> {});
        manual.show("window.md");
    }

    /** A link within a page has no file. */
    private void show(String link) {
        String file = link.replaceAll("#.*|.*/", "");
        if (!file.isEmpty()) {
            page.setContent(new MarkdownView(Manual.page(file), this::show));
        }
        page.applyCss();
        page.layout();
        MarkdownView text = (MarkdownView) page.getContent();
        double top = text.heading(link.replaceFirst(".*#", ""))
                .map(Region::getLayoutY)
                .orElse(0.0);
        page.setVvalue(Math.min(
                1, top / Math.max(1, text.getHeight() - page.getViewportBounds().getHeight())));
        page.requestFocus();
    }
}
