package dev.keyturn.ui.rotations;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.journal.CertRotation.Kind;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the wizard with the first page that fits a task, on the chosen cluster. */
public final class Wizards {
    private Wizards() {}

    /** Only a creation and a delivery can do without a token. */
    public static void begin(ViewContext desk, TokenTask task, List<ListedToken> tokens) {
        ListedToken token = tokens.isEmpty() ? null : tokens.get(0);
        switch (task.action()) {
            case ROTATE -> rotate(desk, tokens.get(0), List.of());
            case REVOKE -> throw new IllegalArgumentException("a revocation has a dialog and no wizard");
            case NARROW -> chooseGrants(desk, tokens.get(0));
            case CREATE, SPLIT -> openTask(desk, new CreatePage(desk, task, token), List.of());
            case DELIVER -> openTask(desk, new DeliverPage(desk, task, token), tokens);
            case RETIRE -> openTask(desk, new RetirePage(desk, tokens), tokens);
            case EDIT, ADD_HOLDER, REMOVE_HOLDER, REMOVE_GRANT, MAKE_PRIVATE, READ_ONLY, HIDE_KEY ->
                openTask(desk, new EditPage(desk, task, tokens.get(0)), tokens);
        }
    }

    public static void rotate(ViewContext desk, List<ListedToken> tokens) {
        String some = Texts.get("batch.title.some", PlainText.count(tokens.size(), "token"));
        open(desk, new BatchPage(desk, tokens), tokens.isEmpty() ? Texts.get("batch.title") : some);
    }

    /** With no grants, the successor has the old token's. */
    private static void rotate(ViewContext desk, ListedToken token, List<Grant> grants) {
        String description = Texts.heading(token.token().description());
        String title = description.isEmpty() ? Texts.get("wizard.untitled") : Texts.get("wizard.title", description);
        open(desk, new HoldersPage(desk, token, grants), title, token);
    }

    public static void rotateOlderThan(ViewContext desk, Duration age) {
        open(desk, new BatchPage(desk, List.of()).olderThan(age), Texts.get("batch.title"));
    }

    /** Renews that certificate alone or, given none, all that the nodes serve. */
    public static void renew(
            ViewContext desk, List<String> nodes, @Nullable String certificate, @Nullable Duration due) {
        open(
                desk,
                new CertPage(desk, List.of(Kind.RENEWAL), certificate).renewing(nodes, due),
                Texts.get("cert.renew.title"));
    }

    public static void renewCa(ViewContext desk) {
        open(desk, new CertPage(desk, List.of(Kind.CA_RENEWAL), null), Texts.get("cert.ca.renew.title"));
    }

    public static void lockOut(ViewContext desk, String node) {
        open(desk, new CertPage(desk, List.of(Kind.CA), null).afterTheftFrom(node), Texts.get("cert.stolen.title"));
    }

    public static void rotateGossipKey(ViewContext desk) {
        open(desk, new GossipPage(desk), Texts.get("gossip.title"));
    }

    public static void rollOver(ViewContext desk, Kind kind) {
        open(
                desk,
                new CertPage(desk, List.of(Kind.CA, Kind.CONNECT), null).choosing(kind),
                Texts.get("cert.rollover.title"));
    }

    private static void chooseGrants(ViewContext desk, ListedToken token) {
        Form form = new Form(desk, Views.paragraph(Texts.get("narrow.text")));
        GrantsEditor grants =
                new GrantsEditor(desk.session(), form, token.token().grants());
        form.add(grants);
        form.open(Texts.get("narrow.title", Texts.heading(token.token().title())), "narrow.next", () -> {
            List<Grant> chosen = grants.required();
            form.close();
            rotate(desk, token, chosen);
        });
    }

    private static void openTask(ViewContext desk, TaskPage page, List<ListedToken> tokens) {
        if (tokens.size() == 1) {
            ListedToken token = tokens.get(0);
            open(
                    desk,
                    page,
                    Texts.get(
                            page.key + ".title.one", Texts.heading(token.token().title())),
                    token);
        } else {
            open(desk, page, Texts.get(page.key + ".title", tokens.size()));
        }
    }

    private static void open(ViewContext desk, FirstPage page, String title) {
        new WizardController(desk, page, title, desk.cluster());
    }

    private static void open(ViewContext desk, FirstPage page, String title, ListedToken token) {
        new WizardController(desk, page, title, Texts.get("wizard.where", desk.cluster(), token.accessor()));
    }
}
