package dev.keyturn.cluster.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RequestCoalescerTest {
    @Test
    void thoseWhoAskDuringARequestShareTheNextOneAndNotThatOne() {
        RequestCoalescer<Integer> questions = new RequestCoalescer<>();
        AtomicInteger requests = new AtomicInteger();
        List<Integer> answers = new CopyOnWriteArrayList<>();

        int first = questions.ask("members", () -> {
            for (int i = 0; i < 5; i++) {
                Thread other = new Thread(() -> answers.add(questions.ask("members", requests::incrementAndGet)));
                other.start();
                await().until(() -> other.getState() == Thread.State.BLOCKED);
            }
            return requests.incrementAndGet();
        });

        await().until(() -> answers.size() == 5);
        assertThat(first).isOne();
        assertThat(answers).containsOnly(2);
        assertThat(questions.ask("members", requests::incrementAndGet)).isEqualTo(3);
    }
}
