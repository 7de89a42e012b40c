package io.tieredstore.sample.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

class FollowTest extends HttpTest {

    @Autowired
    private FollowRepository follows;

    @Test
    void follow_repeatedThenUndone_showsOnceInBothDirections() {
        String ann = newAccount();
        String bob = newAccount();

        follow(ann, bob).expect(204);
        follow(ann, bob).expect(204);

        assertThat(list(ann, "following")).containsExactly(bob);
        assertThat(list(bob, "followers")).containsExactly(ann);
        assertThat(list(ann, "followers")).isEmpty();

        send("DELETE", "/accounts/" + ann + "/following/" + bob, "").expect(204);

        assertThat(list(ann, "following")).isEmpty();
        assertThat(list(bob, "followers")).isEmpty();
    }

    @Test
    void lists_severalPages_haveEveryAccountOnce() {
        String hub = newAccount();
        List<String> others = Stream.generate(this::newAccount).limit(7).toList();
        for (String other : others) {
            follow(hub, other).expect(204);
            follow(other, hub).expect(204);
        }

        assertThat(list(hub, "following")).containsExactlyInAnyOrderElementsOf(others);
        assertThat(list(hub, "followers")).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void follow_itselfOrAnUnknownAccount_isRefused() {
        String ann = newAccount();

        follow(ann, ann).expectProblem(400, "itself", "feed");
        follow(ann, "42").expectProblem(404, "no account 42", "Check");
        follow("42", ann).expectProblem(404, "no account 42", "Check");
    }

    @Test
    void follow_pastTheLimit_isRefused() {
        String ann = newAccount();
        String last = newAccount();
        follows.insertAll(LongStream.range(1, FollowController.MAX_FOLLOWING)
                .mapToObj(other -> Follow.of(Long.parseLong(ann), -other))
                .toList());

        follow(ann, last).expect(204);
        follow(ann, last).expect(204);
        follow(ann, newAccount()).expectProblem(409, "10000", "Unfollow");
        get("/accounts/" + ann + "/feed").expect(200);
    }

    private List<String> list(String account, String direction) {
        return walk("/accounts/" + account + "/" + direction, 3).stream()
                .map(JsonNode::stringValue)
                .toList();
    }
}
