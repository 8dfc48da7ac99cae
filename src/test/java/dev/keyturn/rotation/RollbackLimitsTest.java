package dev.keyturn.rotation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import java.nio.file.Path;
import java.time.Duration;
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
    void anExpiredTokenIsNotBroughtBack() {
        api.token(Map.of("Description", name, "ExpirationTTL", "1h"));
        Admin.Result done = admin.rotate(name, "--to", "run:true").exits(0);
        admin.clock.advance(Duration.ofHours(1));
        assertThat(admin.rotation("rollback", done.text("id")).exits(1).err()).contains("has expired");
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
    void forgettingARotationLeavesTheClusterAsItIs() {
        api.token(name, READ_KEYS);
        admin.rotation("forget", admin.rotate(name, "--to", "manual:x").exits(3).text("id"))
                .exits(0);
        assertThat(admin.run("rotation", "list", "--json").json().path("rotations"))
                .isEmpty();
        assertThat(api.accessorsDescribed(name)).hasSize(2);
    }
}
