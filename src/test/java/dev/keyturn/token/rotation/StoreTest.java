package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.PlainText;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealVault;
import dev.keyturn.lab.Tripwire;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Secret stores as holders, and as the source of Keyturn's own credential. */
class StoreTest extends OnSharedConsul {
    @Test
    @Exhaustive
    void realVaultHasTheSuccessorBeforeAnyNodeAndGivesKeyturnItsCredential() {
        try (RealVault vault = new RealVault()) {
            admin.environment.putAll(vault.environment());
            RawConsul.Token old = consul.agentToken(name, "c1");
            vault.run("kv", "put", "secret/consul/c1", "token=" + old.secret(), "gossip=kept");
            vault.run("kv", "put", "secret/keyturn", "token=" + own.secret());
            admin.run("store", "add", "vault", "--vault", "token").exits(0);
            admin.run("cluster", "update", "--token-command", "vault kv get -field=token secret/keyturn")
                    .exits(0);
            assertThat(admin.workspace()
                            .clusters()
                            .saved()
                            .choose("lab")
                            .token()
                            .isEmpty())
                    .isTrue();
            AtomicReference<String> stored = new AtomicReference<>();
            admin.writes = new Tripwire(
                    "before PUT /v1/agent/token",
                    () -> stored.set(vault.run("kv", "get", "-field=token", "secret/consul/c1")));

            Admin.Result done = admin.rotate(name, "--to", "agent@c1", "--to", "store:vault/secret/consul/c1")
                    .exits(0);

            assertThat(done.holders()).containsExactly("store:vault/secret/consul/c1 delivered", "agent@c1 proven");
            assertThat(done.err()).contains("overrides the one in the config file of c1");
            assertThat(stored.get()).isEqualTo(newSecret(done));
            assertThat(vault.run("kv", "get", "-field=gossip", "secret/consul/c1"))
                    .isEqualTo("kept");

            Admin.Result self = admin.rotate(own.accessor(), "--to", "store:vault/secret/keyturn")
                    .exits(0);
            assertThat(self.holders()).contains("keyturn proven");
            assertThat(api.exists(own.accessor())).isFalse();
            assertThat(admin.workspace()
                            .clusters()
                            .saved()
                            .choose("lab")
                            .token()
                            .isEmpty())
                    .isTrue();

            RawConsul.Token unversioned = api.token("version 1 " + name, READ_KEYS);
            vault.run("secrets", "enable", "-version=1", "-path=old", "kv");
            vault.run("kv", "put", "old/app", "token=" + unversioned.secret(), "gossip=kept");
            // An earlier Keyturn saved these commands for version 1.
            admin.run(
                            "store",
                            "add",
                            "old",
                            "--get",
                            "vault kv get -field=token {key}",
                            "--put",
                            "vault kv put {key} token=-")
                    .exits(0);
            Admin.Result whole = admin.rotate(unversioned.accessor(), "--to", "store:old/old/app")
                    .exits(0);
            assertThat(vault.run("kv", "get", "-field=token", "old/app")).isEqualTo(newSecret(whole));
            assertThat(vault.run("kv", "get", "-field=gossip", "old/app")).isEqualTo("kept");

            vault.run("secrets", "enable", "pki");
            admin.file(
                    "root.pem",
                    vault.run(
                            "write",
                            "-field=certificate",
                            "pki/root/generate/internal",
                            "common_name=Vault",
                            "ttl=700h"));
            vault.run("write", "pki/roles/db", "allow_any_name=true", "enforce_hostnames=false", "key_type=any");
            admin.run(
                            "ca",
                            "import",
                            "--cert",
                            admin.path("root.pem").toString(),
                            "--sign-command",
                            "VAULT_ADDR=" + vault.environment().get("VAULT_ADDR") + " VAULT_TOKEN="
                                    + vault.environment().get("VAULT_TOKEN") + " PATH="
                                    + PlainText.shellWord(vault.environment().get("PATH"))
                                    + " vault write -field=certificate pki/sign/db csr=- ttl=\"$KEYTURN_TTL\" exclude_cn_from_sans=true format=pem_bundle")
                    .exits(0);
            admin.run(
                            "ca",
                            "issue",
                            "cockroach-node",
                            "--host",
                            "db,10.0.0.1",
                            "--cert-lifetime",
                            "1d",
                            "--dir",
                            admin.path("db").toString())
                    .exits(0);
            admin.run(
                            "ca",
                            "issue",
                            "cockroach-client",
                            "--user",
                            "app",
                            "--cert-lifetime",
                            "1d",
                            "--dir",
                            admin.path("db").toString())
                    .exits(0);
            new Openssl(admin.path("")).sh("openssl verify -CAfile root.pem db/node.crt db/client.app.crt");
        }
    }

    @Test
    void aStoreThatCannotBeUsedBlocksOrPausesBeforeAnyNodeChanges() {
        RawConsul.Token old = consul.agentToken(name, "c1");
        admin.run(
                        "store",
                        "add",
                        "files",
                        "--get",
                        "cat " + admin.path("{key}"),
                        "--put",
                        "test -e " + admin.path("unsealed") + " && cat > " + admin.path("{key}"))
                .exits(0);
        admin.file("vars.yml", "consul_token: " + old.secret() + "\nother: 1\n");
        admin.file("alien", "something else");
        admin.file("blank", "");

        assertThat(Stream.of("files/absent", "nowhere/x", "files/alien", "files/blank")
                        .flatMap(place -> admin.rotate(name, "--to", "store:" + place).exits(3).blockers().stream()))
                .containsExactly("store-unusable", "store-unusable", "store-lacks-secret", "store-missing");
        Stream.of("store:files", "store:files/a;b", "store:files/$(x)", "store:files/-x", "store:files/{node}")
                .forEach(holder -> admin.rotate(name, "--to", holder).exits(2));
        admin.run("store", "add", "bad", "--get", "cat x", "--put", "cat > x").exits(2);
        Admin.Result paused = admin.rotate(name, "--to", "agent@c1", "--to", "store:files/vars.yml");
        assertThat(pauseCode(paused)).isEqualTo("holder-failed");
        assertThat(consul.slot("c1", "agent")).isEqualTo(old.secret());
        assertThat(admin.quietly("store", "remove", "files").refusal()).isEqualTo("rotation-unfinished");

        admin.file("unsealed", "");
        Admin.Result done = admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(Io.read(admin.path("vars.yml"))).isEqualTo("consul_token: " + newSecret(done) + "\nother: 1\n");
        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(Io.read(admin.path("vars.yml"))).contains(old.secret());
    }

    @Test
    void theTokenCommandIsNotRunAgainForATokenThatIsMerelyMissing() {
        admin.run(
                        "cluster",
                        "update",
                        "--token-command",
                        "echo >> " + admin.path("runs") + "; cat " + admin.file("credential", own.secret()))
                .exits(0);
        api.token(name, READ_KEYS);
        admin.file("runs", "");

        admin.rotate(name, "--to", "run:true").exits(0);

        assertThat(Io.read(admin.path("runs")).lines())
                .as("once for the plan, and once for the rotation")
                .hasSize(2);
    }

    @Test
    void aRunningCommandFetchesItsCredentialAgainAfterA403() {
        Path source = admin.file("credential", own.secret());
        admin.run("cluster", "update", "--token-command", "cat " + source).exits(0);
        api.token(name, READ_KEYS);
        admin.writes = new Tripwire("before PUT /v1/acl/token", () -> {
            Io.write(source, api.managementToken("next " + name).secret());
            api.delete("acl/token/" + own.accessor());
        });

        Admin.Result done = admin.rotate(name, "--to", "run:true").exits(0);

        assertThat(api.accessorsDescribed(name)).containsExactly(done.text("newAccessor"));
        Admin.Result paused = admin.rotate("next " + name, "--to", "run:true");
        assertThat(paused.exits(3).out()).contains("token-command-outdated");
        assertThat(api.works(Io.read(source))).isTrue();
    }
}
