package dev.keyturn.ui.tokens;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.GrantRules;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.MaxAgeDialog;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows the selected token: its dates, holders, and the rules behind its grants. */
final class TokenDetailsController extends VBox {
    private final ViewContext desk;
    private final TokenPicture picture;
    private final BackgroundTask loading = new BackgroundTask();
    // Holding an arrow key or typing a search must not send a request for each row passed.
    private final PauseTransition settled = new PauseTransition(javafx.util.Duration.millis(120));
    private @Nullable TokenRow shown;
    private List<TokenRow> selection = List.of();
    private boolean stale;

    @FXML
    private Label longDescription;

    @FXML
    private Label title;

    @FXML
    private HBox badges;

    @FXML
    private Label fullAccessor;

    @FXML
    private Button copyAccessor;

    @FXML
    private Label created;

    @FXML
    private Label expiry;

    @FXML
    private ToggleButton pictureMode;

    @FXML
    private ToggleButton factsMode;

    @FXML
    private ScrollPane pictured;

    @FXML
    private HBox facts;

    @FXML
    private VBox rules;

    @FXML
    private Button rotate;

    @FXML
    private Button revoke;

    @FXML
    private Label maxAge;

    @FXML
    private Label ownerLabel;

    @FXML
    private Label owner;

    @FXML
    private MenuButton more;

    TokenDetailsController(ViewContext desk) {
        this.desk = desk;
        Views.loadInto(this, "token-details.fxml");
        picture = Views.styled(new TokenPicture(desk), "panel-body");
        pictured.setContent(picture);
        Views.oneOf(pictureMode, factsMode);
        pictureMode.selectedProperty().subscribe(chosen -> {
            Views.show(pictured, chosen);
            Views.show(facts, !chosen);
        });
        setVisible(false);
        desk.session().rotations.subscribe((before, now) -> offerAction());
    }

    List<MenuItem> actions() {
        List<MenuItem> items = new ArrayList<>(RowMenu.buttonsIn(rotate));
        items.addAll(RowMenu.buttonsIn(revoke));
        items.addAll(tasks());
        if (selection.size() <= 1) {
            items.add(RowMenu.item(Texts.get("token.maxage.menu"), this::limitAge));
        }
        return items;
    }

    /** A policy can change while its token does not, so a refresh reads the rules again. */
    void expire() {
        stale = true;
    }

    /** With several rows selected, the button rotates them all. */
    void among(List<TokenRow> selected) {
        selection = selected;
        offerAction();
    }

    void show(@Nullable TokenRow row) {
        if (!stale && Objects.equals(row, shown)) {
            return;
        }
        shown = row;
        stale = false;
        loading.cancel();
        settled.stop();
        setVisible(row != null);
        if (row == null) {
            return;
        }
        ListedToken listed = row.listed();
        title.setText(Texts.heading(row.shownTitle()));
        longDescription.setText(row.title());
        Views.show(longDescription, !title.getText().equals(row.shownTitle()));
        badges.getChildren().setAll(row.badges());
        maxAge.setText(listed.maxAge() == null ? Texts.get("token.maxage.none") : Durations.roughly(listed.maxAge()));
        owner.setText(PlainText.line(listed.note().owner()));
        Stream.of(ownerLabel, owner)
                .forEach(label -> Views.show(label, !listed.note().owner().isEmpty()));
        fullAccessor.setText(listed.accessor());
        created.setText(listed.created().map(desk.session()::when).orElse(""));
        expiry.setText(listed.token().expires().map(desk.session()::when).orElse(Texts.get("never")));
        picture.show(listed.token(), Mark.ofKnown(listed, row.mapped()), withoutHolders(listed));
        rules.getChildren().setAll(Views.label(Texts.get("token.rules.loading"), "muted"));
        offerAction();
        String cluster = desk.cluster();
        settled.setOnFinished(event -> loading.start(
                () -> desk.workspace().tokens().rules(cluster, listed), this::showRules, this::showFailure));
        settled.playFromStart();
    }

    private HBox withoutHolders(ListedToken listed) {
        boolean anonymous = listed.is(TokenMark.ANONYMOUS);
        Label text = Views.paragraph(Texts.get(anonymous ? "token.holders.anonymous" : "token.holders.none"), "muted");
        HBox card = Views.styled(Views.row(12, Views.growing(text)), "empty-card");
        if (!anonymous) {
            card.getChildren().add(Views.button(Texts.get("menu.map"), desk.navigation()::scanTokens, "row-action"));
        }

        return card;
    }

    private void showRules(List<GrantRules> grants) {
        rules.getChildren().clear();
        if (grants.isEmpty()) {
            rules.getChildren().add(Views.label(Texts.get("token.rules.none"), "muted"));
        }
        for (GrantRules grant : grants) {
            String heading = PlainText.line(grant.title());
            Label name = Views.paragraph(Character.toUpperCase(heading.charAt(0)) + heading.substring(1), "strong");
            rules.getChildren().add(new VBox(4, name, textOf(grant)));
        }
    }

    private void showFailure(KeyturnException failure) {
        rules.getChildren().setAll(Notice.of(Tone.DANGER, Texts.sentence(failure.getMessage()), ""));
    }

    private static Label textOf(GrantRules grant) {
        String text = grant.rules();
        if (text == null || text.isBlank()) {
            return Views.paragraph(
                    Texts.get(grant.grant().id().isEmpty() ? "token.rules.builtin" : "token.rules.empty"), "muted");
        }
        return Views.paragraph(
                text.replace("\t", "  ").strip().lines().map(PlainText::line).collect(joining("\n")), "code");
    }

    private void offerAction() {
        boolean several = selection.size() > 1;
        boolean anonymous = shown != null && shown.listed().is(TokenMark.ANONYMOUS);
        rotate.setText(
                several
                        ? Texts.get("token.rotate.some", selection.size())
                        : Texts.get(unfinished().isPresent() ? "token.rotation" : "token.rotate"));
        rotate.setDisable(anonymous && !several);
        revoke.setDisable(anonymous || several);
        more.getItems().setAll(tasks());
    }

    /** Returns the rest of a token's life, as far as it fits the selection. */
    private List<MenuItem> tasks() {
        List<ListedToken> tokens = (selection.size() > 1 ? selection.stream() : Stream.ofNullable(shown))
                .map(TokenRow::listed)
                .toList();
        List<TokenTask.Action> actions = tokens.size() != 1
                ? List.of(TokenTask.Action.RETIRE)
                : tokens.get(0).is(TokenMark.ANONYMOUS)
                        ? List.of(TokenTask.Action.EDIT)
                        : List.of(
                                TokenTask.Action.EDIT,
                                TokenTask.Action.NARROW,
                                TokenTask.Action.DELIVER,
                                TokenTask.Action.RETIRE);
        return actions.stream()
                .map(action -> RowMenu.item(
                        Texts.of("task", action), () -> desk.navigation().begin(TokenTask.of(action, null), tokens)))
                .toList();
    }

    private Optional<Rotation> unfinished() {
        return Optional.ofNullable(shown).map(TokenRow::accessor).flatMap(desk.session()::unfinishedRotationOf);
    }

    @FXML
    void rotate() {
        TokenRow row = shown;
        if (selection.size() > 1) {
            desk.navigation().rotate(selection.stream().map(TokenRow::listed).toList());
        } else if (row != null && !rotate.isDisable()) {
            unfinished()
                    .ifPresentOrElse(
                            desk.navigation()::showRotation,
                            () -> desk.navigation().rotate(row.listed()));
        }
    }

    @FXML
    private void revoke() {
        Optional.ofNullable(shown).ifPresent(row -> RevokeDialog.open(desk, row.listed()));
    }

    @FXML
    private void limitAge() {
        Optional.ofNullable(shown).ifPresent(row -> MaxAgeDialog.open(desk, row.accessor()));
    }

    @FXML
    private void copyAccessor() {
        SecretClipboard.copyText(fullAccessor.getText(), copyAccessor);
    }
}
