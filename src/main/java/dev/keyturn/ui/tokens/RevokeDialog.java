package dev.keyturn.ui.tokens;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.rotation.Leak;
import dev.keyturn.token.rotation.Revocations;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ScrollPane;

/** Finds a leaked token, and revokes it after one question. */
public final class RevokeDialog {
    private RevokeDialog() {}

    /** Asks for the secret, for when nothing else is known of the token. */
    public static void open(ViewContext desk) {
        String cluster = desk.cluster();
        Form form = new Form(desk, Views.paragraph(Texts.get("leak.text", cluster)));
        PasswordField typed = form.password("leak.secret");
        form.open(Texts.get("leak.title"), "leak.find", () -> {
            Secret secret = TokenText.parse(Form.required(typed), Texts.get("leak.source"));
            form.send(() -> find(desk, cluster, secret), Runnable::run);
        });
    }

    static void open(ViewContext desk, ListedToken token) {
        String cluster = desk.cluster();
        desk.inBackground(() -> leaks(desk).find(cluster, token.accessor()), leak -> confirm(desk, leak));
    }

    /** Looks the secret up, and returns the action that opens the next dialog. */
    private static Runnable find(ViewContext desk, String cluster, Secret secret) {
        try {
            Leak leak = leaks(desk).find(cluster, secret);
            return () -> confirm(desk, leak);
        } catch (KeyturnException e) {
            if (e.code() != ErrorCode.UNKNOWN_TOKEN) {
                throw e;
            }
            return () -> {
                Notice unknown = Notice.of(Tone.WARNING, Texts.sentence(e.getMessage()), Texts.sentence(e.hint()));
                Form form = new Form(desk, unknown, Views.paragraph(Texts.get("leak.bar.text")));
                Runnable bar = () -> leaks(desk).bar(cluster, secret);
                form.open(Texts.get("leak.bar.title"), "leak.bar", () -> form.save(bar));
            };
        }
    }

    private static void confirm(ViewContext desk, Leak leak) {
        Form form = new Form(desk, Views.paragraph(leak.token().accessor(), "code"));
        form.add(Views.paragraph(Texts.get(leak.own() ? "revoke.own" : "revoke.text")));
        Label basis = Views.paragraph("", "muted");
        form.add(reach(desk, leak, basis), basis);
        leak.warnings().forEach(warning -> form.add(Notice.warning(warning)));
        Runnable revoke = () -> form.send(
                () -> leaks(desk).revoke(leak, ProgressListener.NONE),
                record -> RevocationFollowUp.open(desk, leak, record));
        String title = Texts.get("revoke.title", Texts.heading(leak.title()), leak.cluster());
        form.open(title, "revoke.action", Styles.DANGER, revoke);
    }
    /** Draws what is known to stop working. Nothing is searched first, since the token has to die at once. */
    private static ScrollPane reach(ViewContext desk, Leak leak, Label basis) {
        TokenPicture picture = new TokenPicture(desk);
        Consumer<List<TokenMap.Entry>> draw = mapped -> {
            Map<Holder, Mark> marks = new LinkedHashMap<>();
            Stream.concat(leak.note().holders().stream(), mapped.stream().map(TokenMap.Entry::holder))
                    .filter(holder -> !(holder instanceof RestartHolder))
                    .forEach(holder -> marks.put(holder, Mark.danger("picture.stops")));
            picture.show(
                    leak.token().token(), marks, Views.paragraph(Texts.get("revoke.unknown"), "muted", "empty-card"));
        };
        draw.accept(List.of());
        BackgroundTask.once(
                () -> desk.workspace().tokens().lastMap(leak.cluster()),
                last -> {
                    last.ifPresent(map -> draw.accept(
                            map.byAccessor().getOrDefault(leak.token().accessor(), List.of())));
                    basis.setText(last.map(map -> basisOf(desk, map)).orElse(Texts.get("revoke.basis.none")));
                },
                failure -> basis.setText(Texts.sentence(failure.getMessage())));
        ScrollPane scrolling = Views.scrolling(picture);
        scrolling.setPrefHeight(170);
        return scrolling;
    }

    private static String basisOf(ViewContext desk, TokenMap map) {
        return Texts.get("revoke.basis", desk.session().when(map.time())) + gapsIn(map.unchecked());
    }

    /** Returns a sentence to append that names the sources, or nothing if all were checked. */
    static String gapsIn(List<NotChecked> unchecked) {
        return unchecked.isEmpty() ? "" : " " + Texts.get("unchecked", Texts.few(unchecked, NotChecked::source) + ".");
    }

    private static Revocations leaks(ViewContext desk) {
        return desk.workspace().rotations().leaks();
    }
}
