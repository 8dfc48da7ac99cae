package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.procedure.ProcedurePane;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Where each of the cluster's rotations stands. */
public final class RotationsController extends VBox {
    private final ViewContext desk;
    private final Session session;
    private final ProcedurePane pane;
    private final ColleaguesPane colleagues;
    private String selectedId = "";
    private boolean refilling;

    @FXML
    private Label summary;

    @FXML
    private HBox content;

    @FXML
    private ListView<FollowedProcedure> rotationList;

    @FXML
    private Label heading;

    @FXML
    private Label identifier;

    @FXML
    private StackPane detail;

    @FXML
    private Placeholder state;

    public RotationsController(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        this.pane = new ProcedurePane(desk);
        this.colleagues = new ColleaguesPane(desk);
        Views.loadInto(this, "rotations.fxml");
        Views.rows(rotationList, RotationsController::row);
        pane.getStyleClass().add("panel-body");
        detail.getChildren().setAll(pane);
        getChildren().add(1, colleagues);
        RowMenu.attach(rotationList, () -> List.of(RowMenu.buttonsIn(detail), List.of(RowMenu.copy("id", selectedId))));

        rotationList.getSelectionModel().selectedItemProperty().subscribe((before, status) -> {
            if (!refilling && status != null) {
                show(status);
            }
        });
        session.procedures.subscribe(all -> refill());
        session.cluster.subscribe((before, now) -> refill());
    }

    public void askColleagues() {
        colleagues.load();
    }

    public void select(String id) {
        selectedId = id;
        refill();
        rotationList.scrollTo(rotationList.getSelectionModel().getSelectedIndex());
    }

    private void refill() {
        boolean cockroach = session.isCockroachChosen();
        String kind = cockroach ? "rotations.none.cockroach" : "rotations.none";
        Runnable begin = cockroach
                ? () -> desk.navigation().renew(session.cluster.get(), List.of("*"), null)
                : desk.navigation()::showTokens;
        Button first = Views.button(Texts.get(kind + ".action"), begin, Styles.ACCENT);
        state.empty(Feather.ROTATE_CW, Texts.get("rotations.none"), Texts.get(kind + ".text"), first);

        List<FollowedProcedure> own = session.procedures.get().stream()
                .filter(each -> each.cluster().equals(session.cluster.get()))
                .toList();
        long open = own.stream().filter(each -> !each.isFinished()).count();
        summary.setText(
                open == 0
                        ? Texts.get("rotations.settled", session.cluster.get())
                        : Texts.get("rotations.open", open, session.cluster.get()));
        content.setVisible(!own.isEmpty());
        state.setVisible(own.isEmpty());
        refilling = true;
        rotationList.getItems().setAll(own);
        own.stream()
                .filter(each -> each.id().equals(selectedId))
                .findFirst()
                .or(() -> own.stream().findFirst())
                .ifPresent(chosen -> {
                    rotationList.getSelectionModel().select(chosen);
                    show(chosen);
                });
        refilling = false;
    }

    private void show(FollowedProcedure status) {
        selectedId = status.id();
        heading.setText(Texts.heading(status.title()));
        identifier.setText(selectedId);
        pane.follow(selectedId);
    }

    private static Region row(FollowedProcedure status) {
        String title = PlainText.line(status.title());
        Label badge = status.badge();
        VBox row = new VBox(
                4,
                Views.label(title, "strong"),
                Views.label(PlainText.time(status.status().started()), "muted"),
                badge);
        row.setAccessibleText(title + ": " + badge.getText());
        return row;
    }
}
