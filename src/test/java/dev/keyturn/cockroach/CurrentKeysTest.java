package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.SearchRoot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which keys CockroachDB 23 to 26 will load, as a scan, a renewal's plan and a join see it. */
class CurrentKeysTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final CurrentNode node = new CurrentNode(admin);

    private final List<Process> processes = new ArrayList<>();

    @BeforeEach
    void connect() {
        node.addSignedIn();
        node.addHostAccess();
        node.importCa();
    }

    @AfterEach
    void endProcesses() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void rootsKeyMayBeReadByTheServersGroupAndByNoOther() {
        assumeRoot();
        run(Map.of(), "start", "--listen-addr=" + node.sqlAddress());
        node.shell.sh("chgrp $(id -g) certs/node.key; chmod 640 certs/node.key");
        assertLoads();

        node.version = "v21.1.0";
        assertRefused();

        node.version = "v26.1.0";
        node.shell.sh("chgrp 4321 certs/node.key");
        assertRefused();
    }

    @Test
    void theVariableLiftsTheRuleWhenTheNodeReportsIt() {
        run(Map.of(), "start", "--listen-addr=" + node.sqlAddress());
        node.shell.sh("chmod 644 certs/node.key");
        node.environment.add(KeyPermissionRule.VARIABLE + "=false");
        assertRefused();

        node.environment.set(0, KeyPermissionRule.VARIABLE + "=true");
        assertLoads("warning key-exposed");
    }

    @Test
    void theVariableLiftsTheRuleWhenTheProcessHasIt() {
        run(Map.of(KeyPermissionRule.VARIABLE, "1"), "start", "--listen-addr=" + node.sqlAddress());
        node.shell.sh("chmod 644 certs/node.key");

        assertLoads("warning key-exposed");
    }

    @Test
    void aTenantsSqlServerIsNotTakenForTheNode() {
        run(Map.of(KeyPermissionRule.VARIABLE, "1"), "mt", "start-sql", "--kv-addrs=" + node.sqlAddress());
        run(Map.of(), "start");
        node.shell.sh("chmod 644 certs/node.key");

        assertRefused();
    }

    @Test
    void withoutTheServersGroupRootsKeyIsNeitherPassedNorRefused() {
        assertThat(new KeyPermissionRule("v24.3.0", false, "").on("rw-r-----", true, "0"))
                .isEqualTo(KeyPermissionRule.Verdict.UNKNOWN);
        assertThat(new KeyPermissionRule("v24.3.0", false, "").on("rw-r-----", false, "0"))
                .isEqualTo(KeyPermissionRule.Verdict.REFUSES);
    }

    @Test
    void aFolderWithSuchAKeyNeedsNoJoin() {
        assumeRoot();
        node.shell.sh("chgrp $(id -g) certs/node.key; chmod 640 certs/node.key");
        admin.run(admin.join("none", "certs", "--if-needed")).exits(0);

        node.shell.sh("chgrp 4321 certs/node.key");
        assertThat(admin.run(admin.join("none", "certs", "--if-needed"))
                        .exits(1)
                        .out())
                .contains("others may read");
    }

    private void assertLoads(String... findings) {
        Certs read = new Certs(admin.run("cert", "scan", "--json"));
        assertThat(Certs.findings(read.named("node"))).containsExactly(findings);
        assertThat(read.notChecked()).isEmpty();
        plan().exits(0);
    }

    private void assertRefused() {
        assertThat(new Certs(admin.run("cert", "scan", "--json")).findings()).containsExactly("critical key-exposed");
        assertThat(plan().blockers()).containsExactly("file-unusable");
    }

    private Admin.Result plan() {
        return admin.run("cert", "renew", "n1", "--plan", "--json");
    }

    private void assumeRoot() {
        assumeTrue(node.shell.sh("id -u").strip().equals("0"), "only root can make a key that root owns");
    }

    /** A shell under the server's name, which waits with this command line and the node's folder. */
    private void run(Map<String, String> variables, String... arguments) {
        node.shell.sh("[ -e cockroach ] || ln -s /bin/sh cockroach");
        ProcessBuilder builder = new ProcessBuilder(
                node.shell.path("cockroach"), "-c", "read line", "--certs-dir=" + node.shell.path("certs"));
        builder.command().addAll(List.of(arguments));
        builder.environment().putAll(variables);
        processes.add(SearchRoot.start(builder));
    }
}
