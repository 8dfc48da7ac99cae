package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.procedure.ProcedurePane;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.ListPage;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** Where each of the cluster's rotations stands. */
public final class RotationsController extends ListPage<FollowedProcedure> {
    private final ProcedurePane pane;
    private final ColleaguesPane colleagues;

    public RotationsController(ViewContext desk) {
        super(desk, Page.ROTATIONS);
        this.pane = Views.styled(new ProcedurePane(desk), "panel-body");
        this.colleagues = new ColleaguesPane(desk);
        getChildren().addAll(header(Page.ROTATIONS), colleagues, beside(pane));
        Views.onChange(this::refill, session.procedures, session.cluster);
        refill();
    }

    @Override
    public void refresh() {
        colleagues.load();
    }

    private void refill() {
        boolean cockroach = session.isCockroachChosen();
        String kind = cockroach ? "rotations.none.cockroach" : "rotations.none";
        Runnable begin = cockroach
                ? () -> desk.navigation().renew(session.cluster.get(), List.of("*"), null)
                : () -> desk.navigation().show(Page.TOKENS);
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
        fill(own);
    }

    @Override
    protected String idOf(FollowedProcedure procedure) {
        return procedure.id();
    }

    @Override
    protected String showDetails(FollowedProcedure procedure) {
        pane.follow(procedure.id());
        return Texts.heading(procedure.title());
    }

    @Override
    protected Region row(FollowedProcedure procedure) {
        Label started =
                Views.paragraph(Texts.onTwoLines(session.when(procedure.status().started())), "muted", "small");
        return row(PlainText.line(procedure.title()), started, procedure.badge());
    }
}
