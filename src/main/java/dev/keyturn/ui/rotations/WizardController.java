package dev.keyturn.ui.rotations;

import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Author;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.procedure.PlanPage;
import dev.keyturn.ui.procedure.ProcedurePane;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.TaskView;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;

/** Leads to a rotation of tokens or of certificates: what it is for, its plan, its progress. It is a page, which the administrator can leave and come back to. */
public final class WizardController implements TaskView {
    private enum Page {
        HOLDERS,
        PLAN,
        PROGRESS
    }

    private final ViewContext desk;
    private final FirstPage holders;
    private final PlanPage plan;
    private final Button copyCommand;
    private final ProcedurePane progress;
    private final BooleanProperty starting = new SimpleBooleanProperty();
    private final Region root;
    private Page page = Page.HOLDERS;

    @FXML
    private Label title;

    @FXML
    private Label subtitle;

    @FXML
    private Stepper steps;

    @FXML
    private StackPane pages;

    @FXML
    private Label aside;

    @FXML
    private TextField ticket;

    @FXML
    private Button back;

    @FXML
    private Button close;

    @FXML
    private Button next;

    @FXML
    private Button start;

    public WizardController(ViewContext desk, FirstPage holders, String heading, String where) {
        this.desk = desk;
        this.holders = holders;
        this.plan = new PlanPage(desk, holders, this::back);
        this.copyCommand = Views.withId("copyCommand", plan.copyButton());
        this.progress = new ProcedurePane(desk);
        this.root = Views.load(this, "wizard.fxml");
        title.setText(heading);
        subtitle.setText(where);
        start.setText(holders.action());
        next.disableProperty().bind(holders.searching());
        back.disableProperty().bind(starting);
        ((HBox) aside.getParent()).getChildren().add(0, copyCommand);
        start.disableProperty()
                .bind(Bindings.createBooleanBinding(() -> readyPlan().isEmpty(), plan.plan)
                        .or(starting));
        progress.getStyleClass().add("sheet-body");
        show(Page.HOLDERS);
        root.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ESCAPE) {
                desk.navigation().setAside(this);
            } else if (key.getCode() == KeyCode.ENTER
                    && page == Page.HOLDERS
                    && !desk.dialogs().isOpen()
                    && !(key.getTarget() instanceof ButtonBase)
                    && !(key.getTarget() instanceof TextField)) {
                next.fire();
            }
        });
        desk.navigation().open(this);
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    public String title() {
        return title.getText();
    }

    @Override
    public Node firstFocus() {
        return switch (page) {
            case HOLDERS -> holders.firstFocus();
            case PLAN -> back;
            case PROGRESS -> close;
        };
    }

    @Override
    public boolean hasStarted() {
        return starting.get();
    }

    @Override
    public void dispose() {
        plan.discard();
        progress.dispose();
    }

    @FXML
    private void next() {
        holders.request().ifPresent(request -> {
            plan.make(request, this::next);
            show(Page.PLAN);
            back.requestFocus();
        });
    }

    @FXML
    private void back() {
        plan.discard();
        show(Page.HOLDERS);
        holders.entered();
        holders.firstFocus().requestFocus();
    }

    @FXML
    private void start() {
        readyPlan().ifPresent(ready -> {
            starting.set(true);
            Session session = desk.session();
            session.drives.start(
                    ready,
                    session.workspace.author().withTicket(PlainText.shorten(ticket.getText(), Author.LONGEST_TICKET)),
                    id -> session.reload(() -> {
                        progress.follow(id);
                        // It turns invisible when its rotation is forgotten.
                        progress.visibleProperty().subscribe((before, shown) -> close());
                        show(Page.PROGRESS);
                        close.requestFocus();
                    }),
                    failure -> {
                        starting.set(false);
                        desk.dialogs().report(failure);
                    });
        });
    }

    /** A rotation that has started goes on, and stays in the Rotations view. */
    @FXML
    private void close() {
        desk.navigation().close(this);
    }

    private Optional<Plan> readyPlan() {
        return Optional.ofNullable(plan.plan.get()).filter(Plan::canStart);
    }

    private void show(Page wanted) {
        page = wanted;
        List<String> names = List.of(holders.name(), Texts.of("wizard.step", Page.PLAN), holders.lastStep());
        steps.show(names, List.of(Page.values()).indexOf(page));
        pages.getChildren().setAll(page == Page.HOLDERS ? holders.root() : page == Page.PLAN ? plan : progress);
        // The last page has the rotation's own steps.
        Views.show(steps, page != Page.PROGRESS);
        Views.show(next, page == Page.HOLDERS);
        Stream.of(copyCommand, ticket, back, start).forEach(button -> Views.show(button, page == Page.PLAN));
        aside.setText(page == Page.PLAN ? "" : Texts.of("wizard.aside", page));
        close.setText(Texts.get(page == Page.PROGRESS ? "close" : "cancel"));
    }
}
