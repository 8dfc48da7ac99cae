package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.CockroachForm;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.lab.Admin;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signing in to CockroachDB 23 to 26. */
class CurrentLoginTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final CurrentNode node = new CurrentNode(admin);

    @ParameterizedTest
    @ValueSource(strings = {CurrentNode.BOTH_SESSIONS, "\"" + CurrentNode.SYSTEM_SESSION + ",system\""})
    void aPasswordGivesAQuotedCookieThatGoesBackUnchanged(String cookie) {
        node.loginCookie = cookie;

        signIn(CurrentNode.PASSWORD).exits(0);

        assertThat(node.requests)
                .filteredOn(request -> request.getHeaders().get("Cookie") != null)
                .extracting(request ->
                        request.getTarget() + " " + request.getHeaders().get("Cookie"))
                .containsOnly(
                        "/_status/nodes session=" + cookie + "; tenant=system",
                        "/logout session=" + cookie + "; tenant=system");
    }

    @Test
    void aCookieFromABrowserThatShowsAnotherVirtualClusterReachesTheSystems() {
        node.addWithCookie("Cookie: tenant=app; session=" + CurrentNode.BOTH_SESSIONS)
                .exits(0);

        assertThat(admin.run("cluster", "check", "--json").exits(0).json().findValuesAsText("node"))
                .containsExactly("n1");
    }

    @Test
    void soDoesOneThatWasStoredWithItsTenantCookie() {
        node.add().exits(0);
        CockroachForm form = new CockroachForm("db", (SavedCockroach)
                        admin.workspace().clusters().directory().choose("db"))
                .cookie(Secret.of("session=" + CurrentNode.BOTH_SESSIONS.replace("\"", "") + "; tenant=app"));

        assertThat(admin.workspace()
                        .clusters()
                        .save(form.build(), false, Cancellation.never())
                        .nodes())
                .extracting(CockroachNode::certsDir)
                .containsExactly(node.shell.path("certs"));
    }

    @Test
    void aUserOfAVirtualClusterAloneIsToldSoAndSignedOut() {
        node.loginCookie = "\"" + CurrentNode.APP_SESSION + ",app\"";

        Admin.Result result = signIn(CurrentNode.PASSWORD);

        assertThat(result.refusal()).isEqualTo("login-refused");
        assertThat(result.out()).contains("only for a virtual cluster").doesNotContain("expired");
        assertThat(node.requests).last().matches(request -> request.getTarget().equals("/logout"));
    }

    @Test
    void aRefusedLoginKeepsTheServersReasonAndAFaultIsNoWrongPassword() {
        assertThat(signIn("guess").exits(1).out())
                .contains("login-refused", "did not match any account")
                .doesNotContain("root has no password");

        node.replies.put(
                "/login", CurrentNode.reply(401, CurrentNode.error(16, "the password for watcher has expired")));
        assertThat(signIn(CurrentNode.PASSWORD).exits(1).out()).contains("login-refused", "has expired");

        node.replies.put("/login", CurrentNode.reply(500, ""));
        assertThat(signIn(CurrentNode.PASSWORD).refusal()).isEqualTo("cockroach-error");
    }

    @Test
    void aUserWithoutThePrivilegeIsToldWhichOne() {
        node.replies.put(
                "/_status/nodes",
                CurrentNode.reply(
                        403, CurrentNode.error(7, "this operation requires the VIEWCLUSTERMETADATA system privilege")));

        assertThat(signIn(CurrentNode.PASSWORD).exits(1).out()).contains("permission-denied", "VIEWCLUSTERMETADATA");
    }

    private Admin.Result signIn(String password) {
        return node.add(
                "--user",
                "watcher",
                "--password-file",
                admin.file("password", password).toString());
    }
}
