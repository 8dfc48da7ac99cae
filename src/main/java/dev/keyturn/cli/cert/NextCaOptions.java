package dev.keyturn.cli.cert;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which CA a cluster moves to. */
final class NextCaOptions {
    @Option(
            names = "--ca",
            paramLabel = "CA",
            description = "One that Keyturn has already, by name or the start of its fingerprint. Default: a new one.")
    @Nullable
    String authority;

    @Option(names = "--name", paramLabel = "N", description = "The new CA's. Default: after the cluster.")
    String name = "";

    @Option(names = "--lifetime", paramLabel = "D", description = "The new CA's. Default 3650d.")
    @Nullable
    Duration lifetime;
}
