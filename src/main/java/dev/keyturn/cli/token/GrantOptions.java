package dev.keyturn.cli.token;

import dev.keyturn.token.inventory.GrantNames;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that name a new token's grants. */
final class GrantOptions {
    @Option(names = "--policy", paramLabel = "NAME", description = "A policy of the new token.")
    List<String> policies = new ArrayList<>();

    @Option(names = "--role", paramLabel = "NAME", description = "A role of the new token.")
    List<String> roles = new ArrayList<>();

    @Option(names = "--service", paramLabel = "NAME", description = "A service identity of the new token.")
    List<String> services = new ArrayList<>();

    @Option(names = "--node", paramLabel = "NAME", description = "A node identity of the new token.")
    List<String> nodes = new ArrayList<>();

    GrantNames names() {
        return new GrantNames(policies, roles, services, nodes);
    }
}
