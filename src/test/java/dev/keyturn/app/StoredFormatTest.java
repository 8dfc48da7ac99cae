package dev.keyturn.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.clusters.ClusterExport;
import dev.keyturn.app.clusters.ClusterSharing;
import dev.keyturn.app.wiring.WindowSettings;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertStatus;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.lab.Admin;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.rotation.BatchStatus;
import dev.keyturn.token.stores.SecretStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens a sample of each released format, written on a throwaway cluster. A sample is never changed. */
class StoredFormatTest {
    @TempDir
    Path home;

    private final Clock then = Clock.fixed(Instant.parse("2026-12-25T00:00:00Z"), ZoneOffset.UTC);

    @Test
    void soDoItsHostsCockroachesWatchedTargetsAndGhosts() throws IOException {
        Workspace workspace = open("format-1-estate.bin", Admin.PASSPHRASE);

        assertThat(workspace.hosts().saved().of("lab"))
                .containsExactly(HostRule.of("db-*", "ops@{address}", true, "/data", List.of("/config"), "/certs"));
        SavedCockroach db = (SavedCockroach) workspace.clusters().directory().choose("db");
        assertThat(db).hasNoNullFieldsOrPropertiesExcept("cookie", "via");
        assertThat(db.password()).isEqualTo(Secret.of("sample password"));
        assertThat(((SavedCockroach) workspace.clusters().directory().choose("db2")).cookie())
                .isEqualTo(Secret.of("sample cookie"));
        WatchList watched = workspace.expiries().watched();
        assertThat(watched.all().get(0).target()).isEqualTo("vault.example.com:8200");
        assertThat(watched.roots()).extracting(Cert::name).containsExactly("Sample");
        GhostCounts.Last ghosts = workspace.ghosts().counts().of("lab").orElseThrow();
        assertThat(ghosts).hasNoNullFieldsOrProperties();
        assertThat(ghosts.ghosts()).containsExactly("c2 frozen");
        assertThat(workspace.rotations().records().all().get(0).pause().missed())
                .map(Object::toString)
                .containsExactly("services@c1");
    }

    @Test
    void formatOneOpensWhole() throws IOException {
        StateFolder folder = new StateFolder(home);
        Secret passphrase = Secret.of("format one");
        Workspace workspace = open("format-1.bin", passphrase);

        SavedConsul cluster = workspace.clusters().saved().choose("simulated");
        assertThat(cluster).hasNoNullFieldsOrPropertiesExcept("via", "agentToken", "tokenCommand");
        assertThat(cluster.serverName()).isEqualTo("server.dc1.consul");
        assertThat(cluster.agentAddresses()).hasSize(3);
        assertThat(cluster.token().reveal()).hasSize(36);
        CertifiedKey own = cluster.clientCertificate();
        assertThat(CertifiedKey.read(
                        own.chainPem().getBytes(UTF_8), "chain", own.keyPem().utf8(), "key", List.of()))
                .isEqualTo(own);
        assertThat(workspace.settings()).isEqualTo(new WindowSettings(Duration.ofMinutes(5), true, "simulated"));
        assertThat(workspace.activity())
                .extracting(Activity.Entry::action)
                .contains("cluster-added", "rotation-done", "secret-revealed", "token-restored");

        RotationRecords records = workspace.rotations().records();
        Rotation done = records.all().get(0);
        assertThat(done).hasNoNullFieldsOrPropertiesExcept("pause", "baseline");
        assertThat(done.terms()).hasNoNullFieldsOrPropertiesExcept("trial", "datacenter", "batch", "grants", "grace");
        assertThat(done.rollbackUntil()).contains(then.instant().plus(Rotation.ROLLBACK_PERIOD));
        assertThat(records.all().stream().map(Rotation::id).filter(records::isRevealed))
                .containsExactly(done.id());
        assertThat(done.deliveries())
                .extracting(each -> each.holder() + " " + each.result().word())
                .containsExactly(
                        "kv:sample delivered",
                        "file:/tmp/sample.token delivered",
                        "agent@c1 proven",
                        "agent@c2 proven",
                        "agent@s1 proven",
                        "run:true delivered",
                        "manual:CI confirmed");
        TokenNotes notes = TokenNotes.read(Preferences.open(folder, passphrase, Admin.CHEAP, WriteObserver.logging()));
        assertThat(notes.of("simulated", done.successor().accessor()).holders())
                .extracting(each -> each + (each instanceof CommandHolder command ? command.folder() : ""))
                .containsExactly("agent@*", "file:/tmp/sample.token", "kv:sample", "run:true/", "manual:CI");

        Rotation paused = records.all().get(1);
        assertThat(paused).hasNoNullFieldsOrPropertiesExcept("done");
        assertThat(paused.pause().code()).isEqualTo(ErrorCode.TRIAL_DAMAGE);
        assertThat(paused.baseline().blamed()).hasSize(1);
        assertThat(paused.terms().accepted()).containsExactly(ErrorCode.NO_HOLDER);
        assertThat(paused.successor().token().lifetime()).contains(Duration.ofHours(20));
        assertThat(List.of(
                        paused.old().secret().reveal(),
                        paused.successor().secret().reveal()))
                .doesNotHaveDuplicates()
                .allMatch(secret -> secret.length() == 36);
    }

    @Test
    void soDoItsSignersJoinTokensBatchesRevocationsStoresAndOwnTokens() throws IOException {
        Workspace workspace = open("format-1-teamwork.bin", Admin.PASSPHRASE);

        assertThat(workspace.signers().saved().all()).singleElement().hasNoNullFieldsOrPropertiesExcept("signCommand");
        JoinRecords joins = workspace.joins().tokens().records();
        assertThat(joins).hasNoNullFieldsOrProperties();
        assertThat(joins.all()).singleElement().hasNoNullFieldsOrProperties();
        assertThat(joins.all().get(0).use()).hasNoNullFieldsOrProperties();
        assertThat(joins.all().get(0).arrival().node()).contains("web-1");

        RotationRecords records = workspace.rotations().records();
        BatchStatus batch = (BatchStatus)
                workspace.procedures().choose(records.batches().get(0).id());
        assertThat(batch.state()).isEqualTo(State.DONE);
        assertThat(batch.members()).extracting(Status::title).containsExactly("own c1");
        assertThat(batch.journal().skipLimit()).isOne();
        assertThat(batch.journal().skipped())
                .singleElement()
                .hasNoNullFieldsOrProperties()
                .returns("c2", Batch.Skipped::node);
        assertThat(records.all().get(1)).returns("leaked", Rotation::title).returns(true, Rotation::offersSuccessor);
        assertThat(records.all())
                .filteredOn(each -> records.isRevoked(each.old().secret()))
                .containsExactly(records.all().get(1));

        assertThat(workspace.tokens().notes().of("lab", TokenNotes.ALL).maxAge())
                .isEqualTo(Duration.ofDays(90));
        assertThat(workspace.stores().saved())
                .extracting(SecretStore::commands)
                .containsExactly(SecretStore.vault("vault", "token").commands());
        assertThat(workspace.ownTokens().saved().of("lab").orElseThrow()).hasNoNullFieldsOrProperties();
        assertThat(workspace.clusters().saved().choose("lab").agentToken().reveal())
                .hasSize(36);
        assertThat(workspace.sharing().unreviewed("far")).containsExactlyInAnyOrder("cat token", "true c1");
    }

    @Test
    void soDoItsRenewalsRolloversAndEnrolments() throws IOException {
        Workspace workspace = open("format-1-certificates.bin", Admin.PASSPHRASE);

        assertThat(workspace.hosts().saved().of("lab"))
                .extracting(HostRule::reload)
                .contains("systemctl reload consul");
        CertRotation renewal = workspace.renewals().records().all().get(0);
        assertThat(renewal)
                .hasNoNullFieldsOrPropertiesExcept("succession", "pause", "aftermath")
                .returns(State.DONE, each -> new CertStatus(each).state());
        assertThat(renewal.request().moreHosts()).containsExactly("www.example.com");
        assertThat(renewal.request().lifetime()).isEqualTo(Duration.ofDays(90));
        assertThat(renewal.sites().get(0).leaves().get(0).planned()).hasNoNullFieldsOrProperties();
        assertThat(renewal.node(renewal.sites().get(0)).issued()).hasSize(1);

        CertRotation rollover = workspace.renewals().records().rollover("lab").orElseThrow();
        assertThat(rollover).hasNoNullFieldsOrPropertiesExcept("aftermath").returns(4, CertRotation::step);
        assertThat(rollover.pause().code()).isEqualTo(ErrorCode.OUTSIDE_CLIENTS);
        assertThat(rollover.marks()).contains(CertRotation.Mark.NEW_SIGNS);
        assertThat(rollover.request().accepted()).contains(ErrorCode.CLUSTER_UNHEALTHY);
        assertThat(rollover.sites()).extracting(CertNode::name).isNotEmpty().doesNotContain("web-1");
        assertThat(rollover.cas()).hasNoNullFieldsOrProperties();
        assertThat(rollover.cas()
                        .bridge()
                        .get(0)
                        .isTwinOf(rollover.cas().fresh().get(0)))
                .isTrue();

        assertThat(Preferences.open(new StateFolder(home), Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging())
                        .all(Enrolments.TABLE))
                .singleElement()
                .hasNoNullFieldsOrProperties();
    }

    @Test
    void soDoesAnExport() throws IOException {
        try (InputStream sample = getClass().getResourceAsStream("/dev/keyturn/store/format-1-export.bin")) {
            ClusterExport export = ClusterSharing.read(sample.readAllBytes(), "sample", Admin.PASSPHRASE)
                    .orElseThrow();

            assertThat(export.consul().via()).isEqualTo("ops@bastion");
            assertThat(export.hosts()).extracting(HostRule::api).containsExactly("http://127.0.0.1:8500");
            assertThat(export.commands())
                    .containsExactly(
                            "cat token", "vault kv get -field=token {key}", "vault kv patch {key} token=-", "true c1");
        }
    }

    private Workspace open(String name, Secret passphrase) throws IOException {
        StateFolder folder = new StateFolder(home);
        try (InputStream sample = getClass().getResourceAsStream("/dev/keyturn/store/" + name)) {
            Files.copy(sample, folder.preferences());
        }
        return Workspace.open(
                new Wiring(
                        Map.of(),
                        folder,
                        then,
                        Ticker.SYSTEM,
                        Duration.ofSeconds(1),
                        Admin.QUICK,
                        Admin.CHEAP,
                        WriteObserver.logging(),
                        List.of()),
                passphrase);
    }
}
