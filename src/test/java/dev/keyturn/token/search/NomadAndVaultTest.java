package dev.keyturn.token.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealNomad;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.VaultOnConsul;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Real Nomad and real Vault as holders: found by the scan, and rotated by taking the plan's remedies. */
@Exhaustive
class NomadAndVaultTest extends OnMachines {
    @Test
    void nomadIsRestartedOnceItIsNamedAndTheNextRotationNeedsNothing() {
        RawConsul.Token old = api.token(name, RealNomad.RULES);
        RealNomad.start(consul, machines, "s1", old.secret());
        awaitNomad();

        assertThat(holdersOf(old, admin.run("token", "scan", "--json").exits(0)))
                .containsExactlyInAnyOrder(
                        "services@s1 found",
                        "file@s1:" + machines.path("s1", "etc/nomad.d/nomad.hcl") + " found",
                        "restart@s1:nomad proposed",
                        "process@s1:" + machines.pid("s1", "nomad") + " found");

        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            Admin.Result first = admin.rotateByDefault(
                            name, "--also", remedyOf(admin.rotateByDefault(name), "may hold an election"))
                    .exits(0);
            Admin.Result second = admin.rotateByDefault(name).exits(0);

            assertThat(List.of(first, second))
                    .allSatisfy(done ->
                            assertThat(done.holders()).contains("restart@s1:nomad proven", "services@s1 proven"));
            assertThat(List.of(old.accessor(), first.text("newAccessor"))).noneMatch(api::exists);
            assertThat(machines.restarts()).containsExactly("s1 nomad", "s1 nomad");
            // Nomad mends its registrations with the token that it has now.
            consul.at("s1")
                    .put("agent/service/deregister/" + api.passing("nomad").get(0), "");
            await().until(() -> api.passing("nomad").size() == 2);
            awaitNomad();
            assertNoGhost();
        }
        assertThat(machines.log("s1", "nomad")).doesNotContain("ACL not found");
    }

    @Test
    void vaultComesBackSealedAndTheRotationWaitsUntilItIsUnsealed() {
        RawConsul.Token old = api.token(name, VaultOnConsul.RULES);
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            VaultOnConsul vault = new VaultOnConsul(consul, machines, "s1", old.secret());
            awaitActive();
            vault.run("write cubbyhole/kept value=before");
            assertThat(holdersOf(old, admin.run("token", "scan", "--json").exits(0)))
                    .contains(
                            "services@s1 found",
                            "file@s1:" + machines.path("s1", "etc/vault.d/vault.hcl") + " found",
                            "restart@s1:vault proposed");

            String remedy = remedyOf(admin.rotateByDefault(name), "Vault may come back sealed");
            rotateAndUnseal(vault, old.accessor(), "--also", remedy);
            rotateAndUnseal(vault, api.accessorsDescribed(name).get(0));

            assertThat(machines.restarts()).containsExactly("s1 vault", "s1 vault");
            vault.run("write cubbyhole/fresh value=after");
            assertThat(List.of(
                            vault.run("read -field=value cubbyhole/kept"),
                            vault.run("read -field=value cubbyhole/fresh")))
                    .map(String::strip)
                    .containsExactly("before", "after");
            assertNoGhost();
        } finally {
            machines.close();
            api.get("session/list")
                    .findValuesAsText("ID")
                    .forEach(session -> api.put("session/destroy/" + session, ""));
            api.delete("kv/vault/?recurse");
        }
    }

    private void rotateAndUnseal(VaultOnConsul vault, String accessor, String... more) {
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Duration.ofSeconds(3),
                Admin.QUICK.command());
        Admin.Result sealed = admin.rotateByDefault(name, more).exits(3);
        assertThat(sealed.json().findValuesAsText("code")).as(sealed.toString()).contains("not-recovered");
        assertThat(api.exists(accessor)).isTrue();

        vault.unseal();
        awaitActive();
        admin.pace = Admin.QUICK;
        assertThat(admin.rotation("resume", sealed.text("id")).exits(0).holders())
                .contains("restart@s1:vault proven");
        assertThat(api.exists(accessor)).isFalse();
    }

    private static String remedyOf(Admin.Result blocked, String cost) {
        assertThat(blocked.exits(3).blockers()).containsExactly("restart-needed");
        assertThat(blocked.err()).contains(cost);
        return blocked.json().at("/blockers/0/holders/0").asText();
    }

    private void awaitNomad() {
        await().atMost(Duration.ofSeconds(90))
                .untilAsserted(() -> assertThat(api.passing("nomad"))
                        .as(() -> machines.log("s1", "nomad"))
                        .hasSize(3));
    }

    private void awaitActive() {
        await().atMost(Duration.ofSeconds(90))
                .until(() -> !api.get("health/service/vault?passing&tag=active").isEmpty());
    }

    private void assertNoGhost() {
        assertThat(admin.run("ghosts", "scan", "--settle", "3s", "--json")
                        .exits(0)
                        .json()
                        .path("ghosts"))
                .isEmpty();
    }
}
