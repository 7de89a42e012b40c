package io.tieredstore.test;

import java.util.Optional;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Gives each test an empty store. */
final class ResetListener extends AbstractTestExecutionListener {
    /** Before Spring's listeners begin the test's transaction (4000) and run its {@code @Sql} scripts. */
    @Override
    public int getOrder() {
        return 3900;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        settingsOf(test).ifPresent(settings -> {
            storeOf(test).reset();
            storeOf(test).setStrict(settings.strict());
        });
    }

    // Before mocks are reset, or a late change would show as a call in the next test.
    @Override
    public void afterTestExecution(TestContext test) {
        settingsOf(test).ifPresent(settings -> storeOf(test).settleListeners());
    }

    private static Optional<AutoConfigureTestStore> settingsOf(TestContext test) {
        return Optional.ofNullable(
                TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(), AutoConfigureTestStore.class));
    }

    private static TestStore storeOf(TestContext test) {
        return test.getApplicationContext().getBean(TestStore.class);
    }
}
