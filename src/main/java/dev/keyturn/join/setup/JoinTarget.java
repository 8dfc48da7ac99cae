package dev.keyturn.join.setup;

import dev.keyturn.base.Secret;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.TrustedCas;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A cluster that nodes join. One is opened for each piece of work, and is for one thread. */
public sealed interface JoinTarget extends AutoCloseable permits CockroachJoinTarget, ConsulJoinTarget {
    /** Holds what a node needs besides its certificates: more files, and the command that starts it. */
    record Extras(Map<String, Secret> files, String start) {}

    /** Checks a request against the cluster. It changes nothing. */
    JoinTerms examine(JoinRequest request);

    /** Returns empty if no node shows it now. */
    Optional<TrustedCas> trust();

    /** Throws what would keep the node out, before its token is spent. In CockroachDB nothing does: nodes share names, and
     * a new one may take a dead one's. */
    default void requireRoomFor(JoinRecord token) {}

    /** Gathers what the node needs, for a token whose use is on record. It may be repeated. */
    Extras equip(JoinRecord token, JoinRecord.Use use, String folder);

    /** Returns the cluster's name for the node, once the cluster shows it at work with what it was given. */
    Optional<String> member(JoinRecord token);

    /** Returns the names that all existing nodes' certificates have, such as a load balancer's. */
    List<String> sharedNames();

    @Override
    void close();
}
