package dev.keyturn.token.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealKubernetes;
import dev.keyturn.lab.RealVault;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The search of real stores, and the rotation of what it finds. */
@Exhaustive
class StoreSearchTest extends OnMachines {
    @Test
    void aSecretOfKubernetesIsFoundAndRotatedAndItsPodBlocksUntilItsRestartIsNamed() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        try (RealKubernetes kubernetes = new RealKubernetes(admin)) {
            kubernetes.run("create namespace shop");
            kubernetes.create("""
        apiVersion: v1
        kind: Secret
        metadata: {name: web, namespace: shop, labels: {team: blue}}
        stringData: {token: "%1$s", app.hcl: "token = \\"%1$s\\"\\n"}
        data: {binary: /wD+AQ==}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: web, namespace: shop}
        spec:
          containers: [{name: web, image: none, env: [{name: T, valueFrom: {secretKeyRef: {name: web, key: token}}}]}]
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: job, namespace: shop}
        spec:
          containers: [{name: job, image: none, envFrom: [{secretRef: {name: web}}]}]
        """.formatted(old.secret()));
            admin.run("store", "add", "k8s", "--kubernetes").exits(0);

            assertThat(holdersOf(old, admin.run("token", "scan", "--json").exits(0)))
                    .containsExactlyInAnyOrder(
                            "store:k8s/shop/web/token found",
                            "store:k8s/shop/web/app.hcl found",
                            "run:kubectl -n shop delete pod/web proposed",
                            "run:kubectl -n shop delete pod/job proposed");
            Admin.Result blocked = admin.rotate(name, "--also", "run:kubectl -n shop delete pod/job")
                    .exits(3);
            assertThat(blocked.blockers()).containsExactly("restart-needed");
            Admin.Result done = admin.rotate(
                            name,
                            "--also",
                            "run:kubectl -n shop delete pod/job",
                            "--also",
                            blocked.json().at("/blockers/0/holders/0").asText())
                    .exits(0);

            JsonNode secret = Io.get(() -> RawConsul.JSON.readTree(kubernetes.run("-n shop get secret web -o json")));
            assertThat(Stream.of("token", "app.hcl")
                            .map(field -> new String(
                                    Base64.getDecoder()
                                            .decode(secret.at("/data/" + field).asText()),
                                    UTF_8)))
                    .containsExactly(newSecret(done), "token = \"" + newSecret(done) + "\"\n");
            assertThat(List.of(
                            secret.at("/data/binary").asText(),
                            secret.at("/metadata/labels/team").asText()))
                    .containsExactly("/wD+AQ==", "blue");
            assertThat(kubernetes.run("-n shop get pods -o name")).doesNotContain("pod/");
            assertThat(api.exists(old.accessor())).isFalse();

            kubernetes.run("-n shop patch secret web -p '{\"immutable\": true}'");
            assertThat(admin.rotate(name).exits(3).err()).contains("the Secret is immutable");
        }
    }

    @Test
    void vaultsEnginesAreSearchedAndEachOtherFieldIsKept() {
        RawConsul.Token old = api.managementToken(name);
        try (RealVault vault = new RealVault()) {
            admin.environment.putAll(vault.environment());
            vault.run("secrets", "enable", "-path=plain", "-version=1", "kv");
            vault.run("kv", "put", "secret/apps/deep/web", "token=" + old.secret(), "other=kept");
            vault.run("kv", "put", "plain/db", "consul=" + old.secret(), "other=kept");
            vault.run("secrets", "enable", "consul");
            vault.run(
                    "write",
                    "consul/config/access",
                    "address=" + consul.address("s1") + ":" + consul.httpsPort,
                    "scheme=https",
                    "ca_cert=@" + consul.caFile(),
                    "token=" + old.secret());
            vault.run("write", "consul/roles/reader", "consul_policies=global-management");
            admin.run("store", "add", "vault", "--vault", "token").exits(0);

            assertThat(holdersOf(old, admin.run("token", "scan", "--json").exits(0)))
                    .containsExactlyInAnyOrder(
                            "store:vault/secret/apps/deep/web found",
                            "store:vault/plain/db%consul found",
                            "store:vault/consul/config/access found");
            String secret = newSecret(admin.rotate(name).exits(0));

            assertThat(Stream.of(
                                    "token secret/apps/deep/web",
                                    "other secret/apps/deep/web",
                                    "consul plain/db",
                                    "other plain/db")
                            .map(each -> each.split(" "))
                            .map(each -> vault.run("kv", "get", "-field=" + each[0], each[1])))
                    .containsExactly(secret, "kept", secret, "kept");
            assertThat(api.works(old.secret())).isFalse();
            String issued = vault.run("read", "-field=accessor", "consul/creds/reader");
            assertThat(api.exists(issued)).isTrue();
            api.delete("acl/token/" + issued);

            Admin.Result made = admin.quietly(
                            "token",
                            "create",
                            "--description",
                            "new " + name,
                            "--service",
                            "web",
                            "--to",
                            "store:vault/secret/fresh")
                    .exits(0);
            assertThat(vault.run("kv", "get", "-field=token", "secret/fresh"))
                    .isEqualTo(api.secretOf(made.text("accessor")));
        }
    }
}
