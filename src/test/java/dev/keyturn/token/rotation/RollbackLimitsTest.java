package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.store.Preferences;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a rotation does when the world has changed under it. */
class RollbackLimitsTest extends OnSharedConsul {
    @Test
    void afterSevenDaysTheOldSecretIsErased() {
        api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");
        admin.clock.advance(Duration.ofDays(7).minusMinutes(1));
        assertThat(admin.workspace()
                        .rotations()
                        .records()
                        .choose(id)
                        .old()
                        .secret()
                        .isEmpty())
                .isFalse();
        admin.clock.advance(Duration.ofMinutes(1));
        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("has been erased");
        assertThat(admin.workspace()
                        .rotations()
                        .records()
                        .choose(id)
                        .old()
                        .secret()
                        .isEmpty())
                .isTrue();
    }

    @Test
    void aTokenInItsLastMinuteIsNotBroughtBack() {
        api.token(Map.of("Description", name, "ExpirationTTL", "62s"));
        Admin.Result done = admin.rotate(name, "--to", "run:true").exits(0);
        Instant end = admin.workspace()
                .rotations()
                .records()
                .choose(done.text("id"))
                .old()
                .token()
                .expires()
                .orElseThrow();
        await().until(() -> Instant.now().isAfter(end.minusSeconds(58)));
        assertThat(admin.rotation("rollback", done.text("id")).exits(1).err()).contains("in its last minute");
        assertThat(api.accessorsDescribed(name)).containsExactly(done.text("newAccessor"));
    }

    @Test
    void aTokenThatSomebodyElseRevokedIsNotBroughtBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Admin.Result paused = admin.rotate(name, "--to", "manual:x").exits(3);
        api.delete("acl/token/" + old.accessor());
        assertThat(admin.rotation("rollback", paused.text("id")).exits(1).err()).contains("somebody else deleted");
        admin.rotation("resume", paused.text("id"), "--confirm", "x").exits(0);
        admin.rotation("rollback", paused.text("id")).exits(1);
        assertThat(api.accessorsDescribed(name)).containsExactly(paused.text("newAccessor"));
    }

    @Test
    void aSuccessorThatSomebodyElseDeletedNeverCostsTheOldToken() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path file = admin.file("token", old.secret());
        Admin.Result paused =
                admin.rotate(name, "--to", "manual:x", "--to", "file:" + file).exits(3);
        api.delete("acl/token/" + paused.text("newAccessor"));
        assertThat(pauseCode(admin.rotation("resume", paused.text("id"), "--to", "run:true")))
                .isEqualTo("token-gone");
        admin.rotation("rollback", paused.text("id")).exits(0);
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
        assertThat(Io.read(file)).isEqualTo(old.secret());
    }

    @Test
    void aGrantAddedDuringAPauseIsNotLostSilently() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "manual:x").exits(3).text("id");
        ObjectNode edited = (ObjectNode) api.read(old.accessor());
        edited.putArray("ServiceIdentities").addObject().put("ServiceName", "late");
        api.put("acl/token/" + old.accessor(), edited);
        assertThat(pauseCode(admin.rotation("resume", id, "--confirm", "x"))).isEqualTo("grants-changed");
        assertThat(api.exists(old.accessor())).isTrue();
        admin.rotation("resume", id, "--accept", "grants-changed").exits(0);
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aFileThatWasRevertedDuringAPauseIsServedAgain() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path file = admin.file("token", old.secret());
        Admin.Result paused =
                admin.rotate(name, "--to", "manual:x", "--to", "file:" + file).exits(3);
        Io.write(file, old.secret());
        admin.rotation("resume", paused.text("id"), "--confirm", "x").exits(0);
        assertThat(Io.read(file)).isEqualTo(newSecret(paused));
    }

    @Test
    void aPolicyDeletedSinceDoesNotPreventTheRollback() {
        List<String> policies = List.of(api.policy(READ_KEYS), api.policy(READ_KEYS));
        RawConsul.Token old = api.token(Map.of(
                "Description",
                name,
                "Policies",
                policies.stream().map(id -> Map.of("ID", id)).toList()));
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");
        api.delete("acl/policy/" + policies.get(0));
        admin.rotation("rollback", id).exits(0);
        assertThat(api.read(old.accessor()).path("Policies").findValuesAsText("ID"))
                .containsExactly(policies.get(1));
    }

    @Test
    void aDefaultSlotThatHasSinceGotAnotherTokenIsLeftAlone() {
        consul.setSlot("c1", "default", api.token(name, READ_KEYS).secret());
        String id = admin.rotate(name, "--to", "agent@c1:default").exits(0).text("id");
        String other = api.token("other", READ_KEYS).secret();
        consul.setSlot("c1", "default", other);
        assertThat(pauseCode(admin.rotation("rollback", id))).isEqualTo("holder-failed");
        assertThat(admin.rotation("resume", id, "--confirm", "agent@c1:default")
                        .exits(0)
                        .text("state"))
                .isEqualTo("rolled-back");
        assertThat(consul.slot("c1", "default")).isEqualTo(other);
    }

    @Test
    void aRollbackDoesNotSilentlyDropWhatTheSuccessorHasGained() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path file = admin.file("token", old.secret());
        Admin.Result done = admin.rotate(name, "--to", "file:" + file).exits(0);
        ObjectNode edited = (ObjectNode) api.read(done.text("newAccessor"));
        edited.putArray("ServiceIdentities").addObject().put("ServiceName", "late");
        api.put("acl/token/" + done.text("newAccessor"), edited);
        assertThat(admin.rotation("rollback", done.text("id")).exits(3).err())
                .contains("lacks grants that the new token has now: service identity late");
        assertThat(file).hasContent(newSecret(done));
        admin.rotation("resume", done.text("id"), "--accept", "trial-damage").exits(2);
        admin.rotation("resume", done.text("id"), "--accept", "grants-changed").exits(0);
        assertThat(file).hasContent(old.secret());
    }

    @Test
    void aRotationNeverGoesOnInAnotherCluster() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");
        try (RealConsul other =
                new RealConsul().server("s1", "bootstrap = true").ready()) {
            SavedConsul elsewhere = new ConsulForm("lab")
                    .addresses(other.url("s1"))
                    .caPath(other.caFile())
                    .token(Secret.of(other.initialSecret))
                    .build();
            Workspace workspace = admin.workspace();
            assertThatThrownBy(() -> workspace
                            .clusters()
                            .update(workspace.clusters().saved().choose("lab"), elsewhere, false, Cancellation.never()))
                    .hasMessageContaining("this connection leads to");
            // As if the old address had come to lead there.
            Preferences.open(admin.state(), Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging())
                    .update(draft -> draft.change(ConsulSection.SECTION, all -> all.with(elsewhere)));
            assertThat(admin.rotation("rollback", id)
                            .exits(1)
                            .json()
                            .at("/error/code")
                            .asText())
                    .isEqualTo("other-cluster");
            assertThat(other.admin().exists(old.accessor())).isFalse();
        }
    }

    @Test
    void anUnconfirmedManualHolderIsMentionedAndTheSuccessorStillGetsItsTrial() {
        api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "manual:x", "--trial", "300ms")
                .exits(3)
                .text("id");
        assertThat(admin.rotate(name, "--to", "manual:x").exits(3).blockers()).containsExactly("already-rotating");
        Admin.Result back = admin.rotation("rollback", id).exits(0);
        assertThat(back.json().path("warnings").toString()).contains("manual:x was never confirmed");
        assertThat(back.text("watched")).isEqualTo("partial");
    }

    @Test
    void forgettingARotationLeavesTheClusterAsItIs() {
        api.token(name, READ_KEYS);
        admin.rotation("forget", admin.rotate(name, "--to", "manual:x").exits(3).text("id"))
                .exits(0);
        assertThat(admin.run("rotation", "list", "--json").json().path("rotations"))
                .isEmpty();
        assertThat(api.accessorsDescribed(name)).hasSize(2);
    }
}
