-- Reads and changes counters, in format 1 (docs/counters.md).
--
-- KEYS   the receipts, then the partition of each operation
-- ARGV   the sender, the batch's number, how many of the operations write (they come first), the operations
-- Reply  for each operation what it found: the record's values, 0 if there was no record, or {why it failed}

local ADD, SUBTRACT_TO_ZERO, SET, CREATE, DELETE, READ = 0, 1, 2, 3, 4, 5
local AMOUNT, AMOUNT_BYTES = '>BddB', 18
local RECORDS_PER_BUCKET, MAX_BUCKETS, RECEIPT_SECONDS = 20, 2 ^ 24, 86400

-- Lua's numbers have 53 bits, so a counter is high * LOW + low, with 0 <= low < LOW and -HIGH <= high < HIGH.
local LOW, HIGH = 2 ^ 27, 2 ^ 36

local sender, batch, writes, operations = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local call, pack, read = redis.call, struct.pack, struct.unpack
local byte, char, find, sub, floor, frexp = string.byte, string.char, string.find, string.sub, math.floor, math.frexp

-- Where the record at this position has its id, and where the next record starts.
local function extent(bucket, at)
  local length = byte(bucket, at)
  if length < 255 then return at + 1, at + 1 + length end
  return at + 3, at + 3 + read('>I2', bucket, at + 1)
end

-- Where the record with this id starts, has its values and ends. The same bytes may also occur inside other records.
local function locate(bucket, id)
  local match, at, last = find(bucket, id, 1, true), 1, #bucket
  while match and at <= last do
    local first, length = at + 1, byte(bucket, at)
    local following = first + length
    if length == 255 then first, following = extent(bucket, at) end
    if first > match then match = find(bucket, id, first, true) end
    if first == match then return at, first + #id, following end
    at = following
  end
end

local function encode(high, low)
  if high < 0 then high, low = -high - 1, 2 * (LOW - 1 - low) + 1 else low = 2 * low end
  local bytes = ''
  while high > 0 or low >= 128 do
    bytes = bytes .. char(low % 128 + 128)
    high, low = floor(high / 128), floor(low / 128) + high % 128 * 2 ^ 21
  end
  return bytes .. char(low)
end

-- The counter at this position, and the position after it.
local function decode(values, from)
  local high, low, scale, at = 0, 0, 1, from
  repeat
    local digit = byte(values, at) or 0
    if at - from < 4 then low = low + digit % 128 * scale else high = high + digit % 128 * scale / 2 ^ 28 end
    scale, at = scale * 128, at + 1
  until digit < 128
  if low % 2 == 1 then return -high - 1, LOW - 1 - (low - 1) / 2, at end
  return high, low / 2, at
end

-- The values with one slot changed, or nil if it would overflow.
local function change(values, kind, slot, high, low)
  local at, last = 1, #values
  while slot > 0 and at <= last do
    if byte(values, at) < 128 then slot = slot - 1 end
    at = at + 1
  end
  if slot > 0 then values, at = values .. string.rep('\0', slot), at + slot end
  -- Most changes add a little to a positive count, and touch only its first byte.
  local digit = kind == ADD and high == 0 and byte(values, at)
  if digit and digit % 2 == 0 and digit % 128 + 2 * low < 128 then
    return sub(values, 1, at - 1) .. char(digit + 2 * low) .. sub(values, at + 1)
  end
  local oldHigh, oldLow, following = decode(values, at)
  if kind ~= SET then
    high, low = high + oldHigh, low + oldLow
    if low >= LOW then high, low = high + 1, low - LOW end
    if kind == SUBTRACT_TO_ZERO and high < 0 then high, low = 0, 0 end
    if high >= HIGH or high < -HIGH then return nil end
  end
  return sub(values, 1, at - 1) .. encode(high, low) .. sub(values, following)
end

-- Linear hashing: the new bucket takes its share of one old bucket, and no other record moves.
local function split(partition, records, buckets, span)
  local source = buckets - span / 2
  local bucket, kept, moved, at = call('HGET', partition, source) or '', {}, {}, 1
  while at <= #bucket do
    local first, following = extent(bucket, at)
    local target = read('>I3', bucket, first) % span == buckets and moved or kept
    target[#target + 1] = sub(bucket, at, following - 1)
    at = following
  end
  call('HSET', partition, source, table.concat(kept), buckets, table.concat(moved),
    'size', pack('>I4I4', records, buckets + 1))
end

-- Why a full Redis has refused a write. It refuses only a script's first, and never HDEL, which lets a delete through.
local full

local function shrink(partition, ...)
  local reply = redis.pcall('HSET', partition, ...)
  if type(reply) == 'table' then
    call('HDEL', partition, '')
    full = reply
    call('HSET', partition, ...)
  end
end

local function operate(partition, kind, id, amounts)
  local size, records, buckets = call('HGET', partition, 'size'), 0, 1
  if size then records, buckets = read('>I4I4', size) end
  local _, bits = frexp(buckets)
  local span = 2 ^ bits
  local number = read('>I3', id) % span
  if number >= buckets then number = number - span / 2 end

  local bucket = call('HGET', partition, number) or ''
  local at, first, following = locate(bucket, id)
  local found = at and sub(bucket, first, following - 1)
  if kind == READ or (kind == CREATE and found) or (kind == DELETE and not found) then return found or 0 end
  if kind == DELETE then
    shrink(partition, number, sub(bucket, 1, at - 1) .. sub(bucket, following),
      'size', pack('>I4I4', records - 1, buckets))
    return found
  end
  if full then error(full) end

  local values, more = found or '', kind == CREATE and 0 or 1
  while more == 1 do
    local slot, high, low
    slot, high, low, more, amounts = read(AMOUNT, operations, amounts)
    values = change(values, kind, slot, high, low)
    if not values then return found or 0 end
  end
  local length = #id + #values
  length = length < 255 and char(length) or pack('>BI2', 255, length)
  if found then
    call('HSET', partition, number, sub(bucket, 1, at - 1) .. length .. id .. values .. sub(bucket, following))
    return found
  end
  call('HSET', partition, number, bucket .. length .. id .. values, 'size', pack('>I4I4', records + 1, buckets))
  if records >= buckets * RECORDS_PER_BUCKET and buckets < MAX_BUCKETS then
    split(partition, records + 1, buckets, span)
  end
  return 0
end

-- Receipts have no TTL, which would let the volatile-* policies evict them. Each new sender clears out old ones.
local function dropOldReceipts(now)
  local receipts = call('HGETALL', KEYS[1])
  for i = 1, #receipts, 2 do
    local _, written = read('>dd', receipts[i + 1])
    if written < now - RECEIPT_SECONDS then call('HDEL', KEYS[1], receipts[i]) end
  end
end

local replies, position = {}, 1

-- A script that fails keeps its earlier writes, so one operation's failure must not keep the receipt from being written.
local function run(from, to)
  for i = from, to do
    local kind, id, amounts = read('>BI2c0', operations, position)
    position = amounts + AMOUNT_BYTES
    while byte(operations, position - 1) == 1 do position = position + AMOUNT_BYTES end
    if not replies[i] then
      local ok, reply = pcall(operate, KEYS[i + 1], kind, id, amounts)
      replies[i] = ok and reply or {type(reply) == 'table' and reply.err or tostring(reply)}
    end
  end
end

if writes > 0 then
  local receipt, now = call('HGET', KEYS[1], sender), tonumber(call('TIME')[1])
  local latest = receipt and read('>d', receipt) or 0
  if latest > batch then return redis.error_reply('ERR a later batch has overtaken this one') end
  if latest == batch then replies = cmsgpack.unpack(sub(receipt, 17)) end
  run(1, writes)
  -- Also for a batch that arrives again, which then has a write that replicas can confirm. It fails only if nothing was written.
  local stored = redis.pcall('HSET', KEYS[1], sender, pack('>dd', batch, now) .. cmsgpack.pack(replies))
  if type(stored) == 'table' and (find(stored.err, 'READONLY', 1, true) or find(stored.err, 'NOREPLICAS', 1, true)) then
    return stored
  end
  if not receipt then pcall(dropOldReceipts, now) end
end
run(writes + 1, #KEYS - 1)
return replies
