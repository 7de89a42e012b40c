package io.tieredstore.coexistence;

import io.tieredstore.repository.TieredRepository;
import org.apache.ibatis.annotations.Select;

interface Purchases extends TieredRepository<Purchase, Long> {
    interface Items {
        @Select("SELECT item FROM ${table} WHERE id = #{id}")
        String of(long id);
    }
}
