package dev.keyturn.cli.procedure;

import dev.keyturn.base.Result;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Status;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Tells on standard error what a running rotation does, each thing once. */
public final class ProgressPrinter implements ProgressListener {
    private final Terminal terminal;
    private final Set<String> told = new HashSet<>();
    private String status = "";

    public ProgressPrinter(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public synchronized void changed(Status changed) {
        String lead = changed.journal().leadId();
        if (told.add(lead)) {
            terminal.tell((changed.isMember() || !changed.members().isEmpty()
                            ? "Batch "
                            : changed.name().substring(0, 1).toUpperCase(Locale.ROOT)
                                    + changed.name().substring(1, changed.name().indexOf(' ') + 1))
                    + lead + ". Ctrl-C pauses it safely.");
        }
        // What it had reached before this command is no news.
        boolean news = !told.add("rows of " + changed.id());
        for (Status.Row row : changed.rows()) {
            String line = "  " + row.name() + ": " + row.result().word()
                    + (row.detail().isEmpty() ? "" : "; " + row.detail());
            if (row.result() != Result.PENDING && told.add(line) && news) {
                terminal.tell(line);
            }
        }
    }

    @Override
    public synchronized void doing(String next) {
        if (!next.equals(status)) {
            status = next;
            terminal.tell(next);
        }
    }
}
