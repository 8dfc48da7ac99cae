package dev.keyturn.ui.join;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.JoinListenerSupervisor;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.net.Endpoint;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The chosen cluster's join tokens. The listener that it starts serves those of every cluster. */
public final class JoinController {
    private final ViewContext desk;
    private final Session session;
    private final TokenPane pane;
    private final Region root;
    private final JoinListenerSupervisor reception;
    private final ObjectProperty<Instant> second = new SimpleObjectProperty<>(Instant.EPOCH);
    private final Timeline ticker = new Timeline(new KeyFrame(javafx.util.Duration.seconds(1), event -> refill()));
    private final Map<String, Secret> texts = new HashMap<>();
    private JoinListenerSupervisor.Status status = JoinListenerSupervisor.Status.IDLE;
    private String selectedId = "";
    private List<Object> drawn = List.of();
    private boolean refilling;

    @FXML
    private Label summary;

    @FXML
    private HBox listening;

    @FXML
    private Button another;

    @FXML
    private HBox content;

    @FXML
    private ListView<Row> joinList;

    @FXML
    private Placeholder state;

    private record Row(JoinRecord token, JoinRecord.State state) {}

    public JoinController(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        this.pane = new TokenPane(desk);
        this.root = Views.load(this, "join.fxml");
        this.reception = new JoinListenerSupervisor(
                session.workspace,
                latest -> Platform.runLater(() -> {
                    status = latest;
                    refill();
                }));
        ticker.setCycleCount(Animation.INDEFINITE);
        ticker.play();
    }

    @FXML
    private void initialize() {
        Views.rows(joinList, this::draw);
        content.getChildren().add(pane.root());
        RowMenu.attach(
                joinList, () -> List.of(RowMenu.buttonsIn(pane.root()), List.of(RowMenu.copy("id", selectedId))));
        state.empty(
                Feather.PLUS_CIRCLE,
                Texts.get("join.none"),
                Texts.get("join.none.text"),
                Views.button(Texts.get("join.new"), this::create, Styles.ACCENT));
        joinList.getSelectionModel().selectedItemProperty().subscribe((before, row) -> {
            if (!refilling && row != null) {
                selectedId = row.token.id();
                refill();
            }
        });
        session.joinTokens.subscribe(all -> refill());
        session.cluster.subscribe((before, now) -> refill());
    }

    public Region root() {
        return root;
    }

    /** Returns whether closing the window would keep a node from using its token. */
    public boolean isListening() {
        return session.joinTokens.get().stream()
                .filter(token -> token.state(session.now()) == JoinRecord.State.OPEN)
                .map(token -> status.ports().get(token.request().address()))
                .anyMatch(port -> port != null && port.own());
    }

    public void lookAgain() {
        new BackgroundTask().run(reception::lookAgain, () -> {}, desk.dialogs()::report);
    }

    public void close() {
        ticker.stop();
        reception.close();
    }

    public void select(String id) {
        selectedId = id;
        refill();
        joinList.scrollTo(joinList.getSelectionModel().getSelectedIndex());
    }

    @FXML
    public void create() {
        new NewTokenDialog(desk).open(made -> {
            selectedId = made.record().id();
            texts.put(selectedId, made.token().text());
            refill();
            joinList.scrollTo(0);
        });
    }

    /** Runs every second for the countdowns, and so redraws only what has changed. */
    private void refill() {
        Instant now = session.now();
        second.set(now);
        session.joinTokens.get().stream()
                .filter(token -> token.state(now) != JoinRecord.State.OPEN)
                .forEach(token -> texts.remove(token.id()));
        List<Row> rows = session.joinTokens.get().stream()
                .filter(token -> token.cluster().equals(session.cluster.get()))
                .sorted(Comparator.comparing(JoinRecord::created).reversed())
                .map(token -> new Row(token, token.state(now)))
                .toList();
        Optional<Row> chosen = rows.stream()
                .filter(row -> row.token.id().equals(selectedId))
                .findFirst()
                .or(() -> rows.stream().findFirst());
        List<Object> next = List.of(session.cluster.get(), rows, chosen, status, texts.size());
        if (next.equals(drawn)) {
            return;
        }
        drawn = next;
        List<Row> open =
                rows.stream().filter(row -> row.state == JoinRecord.State.OPEN).toList();
        summary.setText(
                open.isEmpty()
                        ? Texts.get("join.summary.none", session.cluster.get())
                        : Texts.get("join.summary", PlainText.count(open.size(), "open token"), session.cluster.get()));
        listening
                .getChildren()
                .setAll(chosen
                        .filter(open::contains)
                        .or(() -> open.stream().findFirst())
                        .flatMap(row -> badgeOf(row.token.request().address()))
                        .stream()
                        .toList());
        content.setVisible(!rows.isEmpty());
        another.setVisible(!rows.isEmpty());
        state.setVisible(rows.isEmpty());
        refilling = true;
        if (!rows.equals(joinList.getItems())) {
            joinList.getItems().setAll(rows);
        }
        chosen.ifPresent(row -> {
            selectedId = row.token.id();
            joinList.getSelectionModel().select(row);
            pane.show(row.token, texts.get(selectedId), status);
        });
        refilling = false;
    }

    /** A failure is told beside the token. */
    private Optional<Label> badgeOf(Endpoint address) {
        JoinListenerSupervisor.Port port = status.ports().get(address);
        return port == null
                ? Optional.of(Tone.NEUTRAL.badge(Texts.get("join.starting")))
                : Optional.of(Tone.SUCCESS.badge(
                                Texts.get(
                                        port.own() ? "join.listening" : "join.elsewhere",
                                        PlainText.shorten(address.authority(), 44)),
                                Feather.RADIO))
                        .filter(badge -> port.failure() == null);
    }

    private Region draw(Row row) {
        JoinRecord token = row.token;
        Label badge = switch (row.state) {
            case OPEN -> Tone.INFO.badge(Texts.of("join.stage", token.stage()), Feather.CLOCK);
            case USED ->
                (token.stage() == JoinRecord.Stage.JOINED ? Tone.SUCCESS : Tone.INFO)
                        .badge(TokenPane.stageName(token, token.stage()));
            case EXPIRED, REVOKED -> Tone.NEUTRAL.badge(Texts.of("join.state", row.state), Feather.SLASH);
        };
        Label time = Views.label(PlainText.time(token.created()), "muted");
        if (row.state == JoinRecord.State.OPEN) {
            time.textProperty()
                    .bind(second.map(now -> Texts.get("join.left", countdown(Duration.between(now, token.expires())))));
        }
        VBox box = new VBox(4, Views.label(token.title(), "strong"), time, badge);
        box.setAccessibleText(token.title() + ": " + badge.getText());
        return box;
    }

    private static String countdown(Duration left) {
        return left.toHours() >= 2
                ? Durations.roughly(left)
                : "%d:%02d".formatted(Math.max(0, left.toMinutes()), Math.max(0, left.toSecondsPart()));
    }
}
