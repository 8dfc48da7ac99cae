package dev.keyturn.consul;

/** Delivers calls to Consul. Each call may be repeated safely. */
public interface ConsulTransport {
    /** The reply, if its status is 200; otherwise a {@link ConsulException}. */
    ConsulReply send(ConsulCall call);
}
