package dev.keyturn.ui.rotations;

import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;

/** Opens the wizard for each task of a token's life. */
public final class TokenWizards {
    private TokenWizards() {}

    /** Only a creation and a delivery can do without a token. */
    public static void open(ViewContext desk, TokenTask task, List<ListedToken> tokens) {

        ListedToken token = tokens.isEmpty() ? null : tokens.get(0);
        switch (task.action()) {
            case ROTATE -> WizardController.open(desk, tokens.get(0));
            case NARROW -> chooseGrants(desk, tokens.get(0));
            case CREATE, SPLIT -> open(desk, new CreatePage(desk, task, token), "token.create", List.of());
            case DELIVER -> open(desk, new DeliverPage(desk, task, token), "deliver", tokens);
            case RETIRE -> open(desk, new RetirePage(desk, tokens), "retire", tokens);
            case EDIT, ADD_HOLDER, REMOVE_HOLDER, REMOVE_GRANT, MAKE_PRIVATE ->
                open(desk, new EditPage(desk, task, tokens.get(0)), "edit", tokens);
        }
    }

    private static void open(ViewContext desk, FirstPage page, String key, List<ListedToken> tokens) {
        String cluster = desk.session().cluster.get();
        if (tokens.size() == 1) {
            ListedToken token = tokens.get(0);
            new WizardController(
                    desk,
                    page,
                    Texts.get(key + ".title.one", Texts.heading(token.token().title())),
                    Texts.get("wizard.where", cluster, token.accessor()));
        } else {
            new WizardController(desk, page, Texts.get(key + ".title", tokens.size()), cluster);
        }
    }

    private static void chooseGrants(ViewContext desk, ListedToken token) {
        Form form = new Form();
        GrantsEditor grants =
                new GrantsEditor(desk.session(), form, token.token().grants());
        form.add(Views.paragraph(Texts.get("narrow.text")), grants);
        form.open(
                desk,
                Texts.get("narrow.title", Texts.heading(token.token().title())),
                Texts.get("narrow.next"),
                () -> {
                    List<Grant> chosen = grants.required();
                    return () -> chosen;
                },
                chosen -> WizardController.open(desk, token, chosen));
    }
}
