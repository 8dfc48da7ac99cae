package dev.keyturn.join.token;

/** The paths on which the listener answers nodes. Released nodes and join.sh call them, so they cannot change. */
public final class JoinRoutes {
    public static final String OFFER = "/v1/join/offer";
    public static final String REDEEM = "/v1/join/redeem";
    public static final String RENEW = "/v1/renew";

    private JoinRoutes() {}
}
