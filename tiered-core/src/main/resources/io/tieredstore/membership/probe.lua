-- Adds or tests values, in format 1 (docs/membership.md).
--
-- KEYS   for each probe, its shard's key for each generation
-- ARGV   'add' or 'test', the stages, the number of generations, their length in ms (0: endless), the probes
-- Reply  for each probe 1 if its value is there afterwards, otherwise 0

local HEADER, STAGE, STAGE_BYTES, BLOCK_BYTES, COPY_LIMIT = '>dBI4', '>I4I4I4B', 13, 64, 2 ^ 20

local call, read, byte, band, bor = redis.call, struct.unpack, string.byte, bit.band, bit.bor
local plan, generations, period, probes = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]

local now = 0
if period > 0 then
  local time = call('TIME')
  now = math.floor((time[1] * 1000 + math.floor(time[2] / 1000)) / period)
end

-- The key's generation, its stages, and the values in the last. A key that is too old has no stages.
local function header(key)
  local bytes = call('GETRANGE', key, '0', '12')
  if bytes ~= '' then
    local generation, stages, count = read(HEADER, bytes)
    if generation > now - generations then return generation, stages, count end
  end
  return now, 0, 0
end

-- The stage's offset, blocks, capacity and bits for a value.
local function stage(number)
  return read(STAGE, plan, (number - 1) * STAGE_BYTES + 1)
end

-- Whether the stage has the value; then its block, the block's offset, and the end of the probe's bits.
local function look(key, number, hash, bits)
  local offset, blocks, _, bitCount = stage(number)
  offset = offset + hash % blocks * BLOCK_BYTES
  local block, last = call('GETRANGE', key, offset, offset + BLOCK_BYTES - 1), bits + 2 * bitCount - 2
  for at = bits, last, 2 do
    local index, mask = byte(probes, at, at + 1)
    if band(byte(block, index), mask) == 0 then return false, block, offset, last end
  end
  return true
end

local function test(firstKey, hash, bits)
  for k = firstKey, firstKey + generations - 1 do
    local _, stages = header(KEYS[k])
    for number = stages, 1, -1 do
      if look(KEYS[k], number, hash, bits) then return 1 end
    end
  end
  return 0
end

local function open(key, number)
  local offset, blocks = stage(number)
  local size = offset + blocks * BLOCK_BYTES
  if number > 1 and size < COPY_LIMIT then
    -- Lengthening a small string in place would reserve twice its size.
    call('SET', key, call('GET', key) .. string.rep('\0', size - offset))
  else
    if number == 1 and call('EXISTS', key) == 1 then call('DEL', key) end
    call('SETRANGE', key, size - 1, '\0')
  end
end

local written, untouched = false, nil

-- Looks at the current generation alone, so that adding a value again renews it.
local function add(firstKey, hash, bits)
  local key = KEYS[firstKey + now % generations]
  local generation, stages, count = header(key)
  local found, block, offset, last
  for number = 1, stages do
    found, block, offset, last = look(key, number, hash, bits)
    if found then untouched = key return 1 end
  end
  if stages == 0 or count >= select(3, stage(stages)) then
    if stages * STAGE_BYTES == #plan then return 0 end
    stages, count = stages + 1, 0
    open(key, stages)
    found, block, offset, last = look(key, stages, hash, bits)
  end
  local bytes = {byte(block, 1, BLOCK_BYTES)}
  for at = bits, last, 2 do
    local index, mask = byte(probes, at, at + 1)
    bytes[index] = bor(bytes[index], mask)
  end
  call('SETRANGE', key, offset, string.char(unpack(bytes)))
  call('SETRANGE', key, '0', struct.pack(HEADER, generation, stages, count + 1))
  written = true
  return 1
end

local operate, total, replies = ARGV[1] == 'add' and add or test, #KEYS / generations, {}
local width = #probes / total
for i = 0, total - 1 do
  replies[i + 1] = operate(i * generations + 1, read('>I4', probes, i * width + 1), i * width + 5)
end
-- Values that were there may not be on the replicas yet, and those confirm only writes. These bytes of the header are unused.
if untouched and not written then call('SETRANGE', untouched, '15', '\0') end
return replies
