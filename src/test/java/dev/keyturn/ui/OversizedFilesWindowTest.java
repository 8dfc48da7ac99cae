package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.Shell;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The window has the command line's limits, and stays usable after a refusal. */
class OversizedFilesWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void aHugeFileAndAnEndlessOneAreRefusedInTheForm() {
        new Shell(admin.path("")).run("truncate -s 200M huge");
        window.open(admin.wiring());
        window.click("#connect");
        window.robot.write("lab");
        window.fill("#addresses", "127.0.0.1:" + Ports.next());
        window.fill("#token", "none");

        for (String file : new String[] {admin.path("huge").toString(), "/dev/zero"}) {
            window.fill("#caFile", file);
            window.click("Test connection");
            window.awaitText(file + " is larger than");
        }

        assertThat(window.text()).contains("the limit for a file of certificates");
    }
}
