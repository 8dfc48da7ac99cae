package dev.keyturn.ui.rotations;

import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.edit.EditRequest;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.ui.common.ChosenList;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Asks for a token's description, its owner and its remembered holders. */
final class EditPage extends TaskPage {
    private final ListedToken token;
    private final TextField description;
    private final TextField owner;
    private final HolderList holders;
    private final ChosenList<Grant> grants = new ChosenList<>(Grant::label);
    private final ChosenList<Holder> madePrivate = new ChosenList<>(HolderWords::of);

    private final ChosenList<String> hiddenKeys = new ChosenList<>(key -> key);
    private final CheckBox readOnly = new CheckBox(Texts.get("edit.readonly"));

    /** What the task asks for is filled in. */
    EditPage(ViewContext desk, TokenTask task, ListedToken token) {
        super(desk, "edit");
        this.token = token;
        this.description = form.text("token.create.description", token.token().description());
        this.owner = form.text("edit.owner", token.note().owner());
        this.holders = new HolderList(
                desk,
                form,
                token.note().holders().stream()
                        .filter(holder -> task.action() != TokenTask.Action.REMOVE_HOLDER
                                || !task.holders().contains(holder))
                        .toList());
        if (token.is(TokenMark.ANONYMOUS)) {
            token.token().grants().stream()
                    .filter(grant -> !task.grants().contains(grant))
                    .forEach(grants::add);
            String key = task.grants().isEmpty() ? "edit.grants.text" : "edit.grants.removed";
            String text = Texts.get(key, Texts.few(task.grants(), Grant::label));
            form.add(heading("edit.grants"), Views.paragraph(text, "muted"), grants);
        } else {
            form.add(heading("edit.holders"), Views.paragraph(Texts.get("edit.holders.text"), "muted"), holders);
        }
        if (task.action() == TokenTask.Action.HIDE_KEY) {
            task.holders().forEach(key -> hiddenKeys.add(key.argument()));
            form.add(heading("edit.hidden"), hiddenKeys);
        }
        if (task.action() == TokenTask.Action.READ_ONLY) {
            readOnly.setSelected(true);
            form.add(readOnly);
        }
        if (task.action() == TokenTask.Action.MAKE_PRIVATE) {
            task.holders().forEach(madePrivate::add);
            form.add(heading("edit.private"), madePrivate);
        }
    }

    @Override
    Supplier<Plan> read() {
        List<Holder> before = token.note().holders();
        List<Holder> after = holders.holders();
        List<String> removedGrants = token.token().grants().stream()
                .filter(grant ->
                        token.is(TokenMark.ANONYMOUS) && !grants.items().contains(grant))
                .map(Grant::label)
                .toList();
        EditRequest request = new EditRequest(
                token.accessor(),
                changed(description, token.token().description()),
                changed(owner, token.note().owner()),
                after.stream().filter(holder -> !before.contains(holder)).toList(),
                before.stream().filter(holder -> !after.contains(holder)).toList(),
                removedGrants,
                madePrivate.items(),
                readOnly.isSelected(),
                hiddenKeys.items(),
                Set.of());
        return () -> session.workspace.tokens().plan(cluster, request);
    }

    /** A field drops line ends, which is no change that the administrator has made. */
    private static @Nullable String changed(TextField field, String before) {
        return field.getText().equals(new TextField(before).getText()) ? null : field.getText();
    }
}
