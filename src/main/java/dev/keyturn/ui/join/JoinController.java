package dev.keyturn.ui.join;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.JoinListenerSupervisor;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.net.Endpoint;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ListPage;
import dev.keyturn.ui.session.Page;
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
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** The chosen cluster's join tokens. The listener that it starts serves those of every cluster. */
public final class JoinController extends ListPage<JoinController.Row> {
    private final TokenPane pane;

    private final JoinListenerSupervisor reception;
    private final ObjectProperty<Instant> second = new SimpleObjectProperty<>(Instant.EPOCH);
    private final Timeline ticker = new Timeline(new KeyFrame(javafx.util.Duration.seconds(1), event -> refill()));
    private final Map<String, Secret> texts = new HashMap<>();
    private JoinListenerSupervisor.Status status = JoinListenerSupervisor.Status.IDLE;

    private List<Object> drawn = List.of();
    private final HBox listening = Views.row(0);
    private final Button another = Views.button(Texts.get("join.new"), this::create, Styles.ACCENT);
    private List<Row> open = List.of();

    record Row(JoinRecord token, JoinRecord.State state) {}

    public JoinController(ViewContext desk) {
        super(desk, Page.JOIN);
        this.pane = new TokenPane(desk);
        getChildren().addAll(header(Page.JOIN, listening, another), beside(pane));
        state.empty(Feather.PLUS_CIRCLE, "join.none", Views.button(Texts.get("join.new"), this::create, Styles.ACCENT));
        this.reception = new JoinListenerSupervisor(session.workspace, latest -> Platform.runLater(() -> show(latest)));
        Views.onChange(this::refill, session.joinTokens, session.cluster);
        refill();
        ticker.setCycleCount(Animation.INDEFINITE);
        ticker.play();
    }

    /** Returns whether closing the window would keep a node from using its token. */
    public boolean isListening() {
        return session.joinTokens.get().stream()
                .filter(token -> token.state(session.now()) == JoinRecord.State.OPEN)
                .map(token -> status.ports().get(token.request().address()))
                .anyMatch(port -> port != null && port.own());
    }

    @Override
    public void refresh() {
        new BackgroundTask().run(reception::lookAgain, () -> {}, desk.dialogs()::report);
    }

    public void close() {
        ticker.stop();
        reception.close();
    }

    public void create() {
        new NewTokenDialog(desk).ask(made -> {
            texts.put(made.record().id(), made.token().text());
            refill();
            reveal(made.record().id());
        });
    }

    private void show(JoinListenerSupervisor.Status latest) {
        status = latest;
        refill();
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

        List<Object> next = List.of(session.cluster.get(), rows, status, texts.size());
        if (next.equals(drawn)) {
            return;
        }
        drawn = next;
        open = rows.stream().filter(row -> row.state == JoinRecord.State.OPEN).toList();
        summary.setText(
                open.isEmpty()
                        ? Texts.get("join.summary.none", session.cluster.get())
                        : Texts.get("join.summary", PlainText.count(open.size(), "open token"), session.cluster.get()));
        another.setVisible(!rows.isEmpty());
        listening.getChildren().clear();
        fill(rows);
    }

    @Override
    protected String idOf(Row row) {
        return row.token.id();
    }

    @Override
    protected String showDetails(Row row) {
        Optional<Row> awaited =
                open.contains(row) ? Optional.of(row) : open.stream().findFirst();
        listening.getChildren().clear();
        awaited.flatMap(each -> badgeOf(each.token.request().address())).ifPresent(listening.getChildren()::add);
        pane.show(row.token, texts.get(row.token.id()), status);
        return row.token.title();
    }

    /** A failure is told beside the token. */
    private Optional<Label> badgeOf(Endpoint address) {
        JoinListenerSupervisor.Port port = status.ports().get(address);
        if (port == null) {
            return Optional.of(Tone.NEUTRAL.badge(Texts.get("join.starting")));
        }
        String word =
                Texts.get(port.own() ? "join.listening" : "join.elsewhere", PlainText.shorten(address.authority(), 44));
        return port.failure() == null ? Optional.of(Tone.SUCCESS.badge(word, Feather.RADIO)) : Optional.empty();
    }

    @Override
    protected Region row(Row row) {
        JoinRecord token = row.token;
        Label badge = switch (row.state) {
            case OPEN -> Tone.INFO.badge(Texts.of("join.stage", token.stage()), Feather.CLOCK);
            case USED ->
                (token.stage() == JoinRecord.Stage.JOINED ? Tone.SUCCESS : Tone.INFO)
                        .badge(TokenPane.stageName(token, token.stage()));
            case EXPIRED, REVOKED -> Tone.NEUTRAL.badge(Texts.of("join.state", row.state), Feather.SLASH);
        };
        Label time = Views.paragraph(Texts.onTwoLines(session.when(token.created())), "muted", "small");
        if (row.state == JoinRecord.State.OPEN) {
            time.textProperty()
                    .bind(second.map(now -> Texts.get("join.left", countdown(Duration.between(now, token.expires())))));
        }
        return row(token.title(), time, badge);
    }

    private static String countdown(Duration left) {
        return left.toHours() >= 2
                ? Durations.roughly(left)
                : "%d:%02d".formatted(Math.max(0, left.toMinutes()), Math.max(0, left.toSecondsPart()));
    }
}
