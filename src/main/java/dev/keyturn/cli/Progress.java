package dev.keyturn.cli;

import dev.keyturn.procedure.Result;
import dev.keyturn.rotation.Delivery;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationListener;
import java.util.HashSet;
import java.util.Set;

/** Tells on standard error what a running rotation does, each thing once. */
final class Progress implements RotationListener {
    private final Terminal terminal;
    private final Set<String> told = new HashSet<>();
    private String status = "";

    Progress(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public synchronized void changed(Rotation rotation) {
        if (told.add(rotation.leadId())) {
            terminal.tell((rotation.terms().batch() == null ? "Rotation " : "Batch ") + rotation.leadId()
                    + ". Ctrl-C pauses it safely.");
        }
        for (Delivery delivery : rotation.deliveries()) {
            if (delivery.result() != Result.PENDING && told.add(delivery.holder() + " " + delivery.result())) {
                terminal.tell(
                        "  " + delivery.holder() + ": " + delivery.result().word());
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
