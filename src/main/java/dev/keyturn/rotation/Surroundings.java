package dev.keyturn.rotation;

import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.hosts.Workstation;
import dev.keyturn.preferences.Preferences;
import java.time.Clock;

/** What planning and driving work with. */
record Surroundings(ConsulCluster cluster, Preferences preferences, Workstation workstation, Clock clock, Pace pace) {}
