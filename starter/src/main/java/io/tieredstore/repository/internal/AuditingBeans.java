package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import io.tieredstore.model.Auditing;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.auditing.DateTimeProvider;
import org.springframework.data.domain.AuditorAware;
import org.springframework.util.function.SingletonSupplier;

/** Connects an entity's auditing to the application's beans. They are found at first use, since they may need its repository. */
final class AuditingBeans {
    private AuditingBeans() {}

    /** Null if the entity has no auditing annotation. */
    static <T> @Nullable Auditing<T> auditingOf(Store<T> store, ListableBeanFactory beans) {
        if (Auditing.fieldsOf(store.model()).isEmpty()) {
            return null;
        }
        Supplier<DateTimeProvider> times = lazily(DateTimeProvider.class, beans);
        Supplier<?> auditor =
                Auditing.auditorFieldsOf(store.model()).isEmpty() ? null : lazily(AuditorAware.class, beans);
        return new Auditing<>(
                store.model(),
                store.id(),
                times == null ? null : () -> times.get().getNow(),
                auditor == null
                        ? null
                        : () -> ((AuditorAware<?>) auditor.get())
                                .getCurrentAuditor()
                                .map(Object.class::cast));
    }

    private static <B> @Nullable Supplier<B> lazily(Class<B> type, ListableBeanFactory beans) {
        String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false);
        if (names.length > 1 && beans.getBeanProvider(type).getIfUnique() == null) {
            throw new TieredConfigurationException(
                    "Auditing needs one " + type.getSimpleName() + ", and the application has " + Arrays.toString(names)
                            + ".",
                    "Mark one of them @Primary.");
        }
        return names.length == 0 ? null : SingletonSupplier.of(() -> beans.getBean(type))::obtain;
    }
}
