package dev.keyturn.ui.session;

import dev.keyturn.ui.common.Views;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** A view that fills the window beside the sidebar. */
public abstract class PageView extends VBox {
    protected final ViewContext desk;
    protected final Session session;

    /** The header shows this line under the title. */
    protected final Label summary = Views.paragraph("", "muted");

    protected PageView(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        getStyleClass().add("page");
    }

    /** Selects the item, or shows nothing else. Each view says how its items are named. */
    public void reveal(String item) {}

    /** Reads again what the view itself has read from the cluster. */
    public void refresh() {}

    protected final HBox header(Page page, Node... tools) {
        return headerWith(page, summary, tools);
    }

    public static HBox headerWith(Page page, Label summary, Node... tools) {
        VBox heading = Views.growing(new VBox(Views.label(page.title(), "page-title"), summary));
        return Views.styled(Views.append(new HBox(heading), tools), "page-header");
    }
}
