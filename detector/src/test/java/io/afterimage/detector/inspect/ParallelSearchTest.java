package io.afterimage.detector.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelSearchTest {
  @Test
  void everyItemComesBackOnceAndInOrderOnTheCallersThread() {
    Thread caller = Thread.currentThread();
    List<Integer> received = new ArrayList<>();
    ParallelSearch<Integer, List<Integer>> search =
        new ParallelSearch<>(
            List::copyOf,
            bundle -> {
              assertThat(Thread.currentThread()).isSameAs(caller);
              received.addAll(bundle);
            });
    Random random = new Random(1);

    for (int item = 0; item < 50_000; item++) {
      search.add(item, random.nextInt(100) == 0 ? random.nextInt(2 << 20) : 100);
      if (random.nextInt(5000) == 0) {
        search.flush();
        assertThat(received).hasSize(item + 1);
      }
    }
    search.flush();

    assertThat(received).isEqualTo(IntStream.range(0, 50_000).boxed().toList());
  }

  @Test
  void aHugeItemIsSearchedBeforeTheNextCanBeRead() {
    List<Thread> searchers = new ArrayList<>();
    new ParallelSearch<String, Thread>(bundle -> Thread.currentThread(), searchers::add)
        .add("huge", 30 << 20);

    assertThat(searchers).containsExactly(Thread.currentThread());
  }

  @Test
  void aFailureOnAnotherThreadReachesTheCaller() {
    ParallelSearch<String, String> search =
        new ParallelSearch<>(
            bundle -> {
              throw new IllegalStateException("unreadable");
            },
            unused -> {});

    assertThatThrownBy(
            () -> {
              search.add("a whole bundle", 512 << 10);
              search.flush();
            })
        .isInstanceOf(IllegalStateException.class)
        .hasMessage("unreadable");
  }
}
