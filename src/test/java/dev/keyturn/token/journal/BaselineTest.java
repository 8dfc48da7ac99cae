package dev.keyturn.token.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BaselineTest {
    private static final String REQUEST = "log c1 GET /v1/kv/app from 10.0.0.1";
    private static final String CHECK = "check c1 service:web";

    private final Baseline afterTheRequest =
            new Baseline(Set.of(), Set.of(), Set.of()).blaming(List.of(new Damage(REQUEST, "refused")));

    @Test
    void acceptingLaterDamageDoesNotExcuseAnEarlierRequest() {
        Baseline accepted =
                afterTheRequest.blaming(List.of(new Damage(CHECK, "critical"))).excusingBlamed();
        assertThat(accepted.excused()).containsExactly(CHECK);
        assertThat(accepted.unexplained()).containsExactly(REQUEST);
    }

    @Test
    void aRequestIsNoLongerUnexplainedOnceItIsAcceptedOrServed() {
        assertThat(afterTheRequest.excusingBlamed().unexplained()).isEmpty();
        assertThat(afterTheRequest.explained().unexplained()).isEmpty();
    }
}
