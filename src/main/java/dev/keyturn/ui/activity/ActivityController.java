package dev.keyturn.ui.activity;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.PlainText;
import dev.keyturn.store.Author;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Shows what this workstation did, and when. */
public final class ActivityController extends PageView {
    private final TextField activitySearch = Views.styled(Views.prompted("activity.search", new TextField()), "find");
    private final ListView<Activity.Entry> entries = Views.list("view.activity", this::row, "selectable");
    private final Placeholder state = new Placeholder();

    public ActivityController(ViewContext desk) {
        super(desk);
        summary.setText(Texts.get("activity.text"));
        activitySearch.setPrefWidth(280);
        entries.setPlaceholder(state);
        session.minute.subscribe(entries::refresh);
        setVgrow(entries, Priority.ALWAYS);
        getChildren()
                .addAll(
                        header(
                                Page.ACTIVITY,
                                activitySearch,
                                Views.withIcon(
                                        Feather.FILE_TEXT,
                                        Views.withId(
                                                "report",
                                                Views.button(
                                                        Texts.get("report.open"), () -> ReportDialog.open(desk))))),
                        entries);
        RowMenu.attach(entries, entries.getSelectionModel(), entry -> List.of(menu(entry)));
        Views.onChange(this::refill, activitySearch.textProperty(), session.activity, session.cluster);
        refill();
    }

    /** Entries are named by some of their words. */
    @Override
    public void reveal(String words) {
        activitySearch.setText(words);
    }

    private List<MenuItem> menu(Activity.Entry entry) {
        List<MenuItem> items = new ArrayList<>();
        for (FollowedProcedure each : session.procedures.get()) {
            if (each.id().equals(entry.rotation())) {
                items.add(RowMenu.item(
                        Texts.get("activity.rotation"),
                        () -> desk.navigation().show(each.cluster(), Page.ROTATIONS, each.id())));
                items.add(RowMenu.item(Texts.get("activity.ticket"), () -> askForTicket(each.id())));
            }
        }
        items.add(RowMenu.copy("entry", PlainText.time(entry.time()) + " " + entry.message()));
        return items;
    }

    private void refill() {
        String query = activitySearch.getText().strip().toLowerCase(Locale.ROOT);
        entries.getItems()
                .setAll(session.activity.get().stream()
                        .filter(entry -> !isOfAnotherCluster(entry))
                        .filter(entry -> query.isEmpty()
                                || (entry.message() + " " + HolderPhrases.within(entry.message()) + " " + origin(entry))
                                        .toLowerCase(Locale.ROOT)
                                        .contains(query))
                        .toList());
        String key = query.isEmpty() ? "activity.none" : "activity.nomatch";
        state.empty(query.isEmpty() ? Feather.LIST : Feather.SEARCH, key);
    }
    /** The entries of a cluster that has been removed are shown with every other. */
    private boolean isOfAnotherCluster(Activity.Entry entry) {
        return entry.cluster() != null
                && !entry.cluster().equals(session.cluster.get())
                && session.clusterNames().contains(entry.cluster());
    }

    private static String origin(Activity.Entry entry) {
        Optional<Author> author = Optional.ofNullable(entry.author());
        return Stream.of(
                        entry.cluster(),
                        entry.rotation(),
                        author.map(Author::inWords).orElse(""),
                        author.map(Author::ticket).orElse(""))
                .filter(part -> part != null && !part.isEmpty())
                .collect(joining(" \u00b7 "));
    }

    private Region row(Activity.Entry entry) {
        Label time = Views.unshrinkable(Views.label(session.when(entry.time()), "muted"));
        time.setPrefWidth(310);
        Label message = Views.entry(
                icon(entry.action()), 10, Views.paragraph(PlainText.line(HolderPhrases.within(entry.message()))));
        VBox text = Views.growing(new VBox(1, message, Views.paragraph(origin(entry), "muted", "small", "under-icon")));
        Views.show(text.getChildren().get(1), !origin(entry).isEmpty());
        return Views.spoken(time.getText() + ": " + message.getText(), Views.row(16, time, text));
    }

    private static Ikon icon(String action) {
        return switch (action) {
            case "rotation-started", "rotation-resumed" -> Feather.PLAY;
            case "rotation-paused" -> Feather.PAUSE;
            case "rotation-waiting", "batch-waiting", "rotation-approved", "schedule-saved", "schedule-removed" ->
                Feather.CLOCK;
            case "notify-added", "notify-removed" -> Feather.BELL;
            case "rotation-done", "repair-done" -> Feather.CHECK;
            case "rollback-started", "rotation-rolled-back", "token-restored" -> Feather.ROTATE_CCW;
            case "token-created" -> Feather.PLUS;
            case "token-removed", "rotation-forgotten" -> Feather.TRASH_2;
            case "secret-revealed" -> Feather.EYE;
            case "repair-started" -> Feather.TOOL;
            case "repair-failed" -> Feather.ALERT_TRIANGLE;
            case "host-added", "host-removed" -> Feather.TERMINAL;
            case "watch-added", "watch-removed" -> Feather.FILE_TEXT;
            default -> action.startsWith("cluster") ? Feather.SERVER : Feather.LOCK;
        };
    }

    private void askForTicket(String id) {
        Form form = new Form(desk);
        TextField ticket = form.text("activity.ticket.text");
        form.open(Texts.get("activity.ticket.title", id), "connect.save", () -> {
            String typed = Form.required(ticket);
            form.save(() -> session.workspace.addTicket(id, typed));
        });
    }
}
