#include "input/decoders.h"

#include <fmt/format.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <quern/detail/buffer.h>
#include <quern/error.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/units.h"

namespace quern::input {
namespace {

/// A source that turns another one's bytes into its own.
class Decoder : public Source {
 public:
  Decoder(std::unique_ptr<Source> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    input_.resize(kInputSize);
    output_.reserve(kOutputSize);
  }

  std::size_t read(std::span<char> into) final {
    std::size_t filled = 0;
    while (filled < into.size()) {
      const std::span<char> rest = into.subspan(filled);
      if (!decoded_.empty()) {
        const std::size_t size = decoded_.copy(rest.data(), rest.size());
        decoded_.remove_prefix(size);
        filled += size;
      } else if (ended_) {
        break;
      } else if (rest.size() >= kOutputSize) {
        filled += step(rest);
      } else {
        decoded_ = {output_.data(), step({output_.data(), kOutputSize})};
      }
    }
    return filled;
  }
  [[nodiscard]] std::uint64_t stored_bytes_read() const final {
    return source_->stored_bytes_read();
  }

 protected:
  /// Takes bytes from the front of `from`, and returns how many it wrote. `from` holds the rest of
  /// the input or more than any header takes, and `into` has room for any character.
  virtual std::size_t decode(std::span<char>& from, std::span<char> into) = 0;
  /// Called when the input has ended and `decode` does nothing more.
  virtual void check_end(std::span<char> left) const = 0;

  [[noreturn]] void fail(const std::string& message) const { throw Error({name_, 0}, message); }
  [[noreturn]] void fail_as_cut() const {
    fail("the compressed data is truncated; copy or download the file again");
  }

 private:
  static constexpr std::size_t kInputSize = 256 * kKiB;
  static constexpr std::size_t kLongestHeader = 68 * kKiB;
  static constexpr std::size_t kOutputSize = 4 * kKiB;

  std::size_t step(std::span<char> into) {
    if (pending_.size() < kLongestHeader && !drained_) {
      std::ranges::copy(pending_, input_.data());
      const std::size_t size =
          pending_.size() + source_->read(std::span(input_).subspan(pending_.size()));
      drained_ = size < kInputSize;
      pending_ = {input_.data(), size};
    }
    const std::size_t before = pending_.size();
    const std::size_t written = decode(pending_, into);
    if (written == 0 && pending_.size() == before && drained_) {
      check_end(pending_);
      ended_ = true;
    }
    return written;
  }

  std::unique_ptr<Source> source_;
  std::string name_;
  detail::Buffer<char> input_;
  detail::Buffer<char> output_;
  std::span<char> pending_;
  std::string_view decoded_;
  bool drained_ = false;
  bool ended_ = false;
};

class Gunzip final : public Decoder {
 public:
  Gunzip(std::unique_ptr<Source> source, std::string name)
      : Decoder(std::move(source), std::move(name)) {
    start_member();
  }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  std::size_t decode(std::span<char>& from, std::span<char> into) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      // Tape archivers and some block devices pad with zeros.
      while (!from.empty() && from.front() == 0) from = from.subspan(1);
      if (from.empty()) return 0;
      start_member();
    }
    state_.next_in = reinterpret_cast<std::uint8_t*>(from.data());
    state_.avail_in = static_cast<std::uint32_t>(from.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = static_cast<std::uint32_t>(into.size());
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) {
      fail("this is not gzip data, or it is damaged; check it with gzip -t");
    }
    from = from.last(state_.avail_in);
    return into.size() - state_.avail_out;
  }

  void check_end(std::span<char> /*left*/) const override {
    if (state_.block_state != ISAL_BLOCK_FINISH) fail_as_cut();
  }

  inflate_state state_{};
};

class Unzstd final : public Decoder {
 public:
  Unzstd(std::unique_ptr<Source> source, std::string name, std::size_t max_window)
      : Decoder(std::move(source), std::move(name)) {
    if (!context_) throw std::bad_alloc();
    const int log = std::clamp(63 - std::countl_zero(max_window), 10, 31);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, log);
  }

 private:
  std::size_t decode(std::span<char>& from, std::span<char> into) override {
    if (from.empty() && between_frames_) return 0;
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
      fail("it was compressed with a window too large for this much memory; raise --memory");
    }
    if (ZSTD_isError(result) != 0) {
      fail(fmt::format("this is not zstd data, or it is damaged ({}); check it with zstd -t",
                       ZSTD_getErrorName(result)));
    }
    between_frames_ = result == 0;
    from = from.subspan(in.pos);
    return out.pos;
  }

  void check_end(std::span<char> /*left*/) const override {
    if (!between_frames_) fail_as_cut();
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
  bool between_frames_ = false;
};

class Iconv final : public Decoder {
 public:
  Iconv(std::unique_ptr<Source> source, std::string name, std::string encoding)
      : Decoder(std::move(source), std::move(name)),
        encoding_(std::move(encoding)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (std::bit_cast<std::intptr_t>(converter_) == -1) {
      throw Error("--encoding: " + in_quotes(encoding_) + " is not known; iconv -l lists the names",
                  Error::Kind::usage);
    }
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() override { iconv_close(converter_); }

 private:
  std::size_t decode(std::span<char>& from, std::span<char> into) override {
    char* in = from.empty() ? nullptr : from.data();  // null flushes a character that is held back
    std::size_t in_left = from.size();
    char* out = into.data();
    std::size_t out_left = into.size();
    const bool illegal =
        iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ;
    offset_ += from.size() - in_left;
    if (illegal) fail_at_offset();
    from = from.last(in_left);
    return into.size() - out_left;
  }

  void check_end(std::span<char> left) const override {
    if (!left.empty()) fail_at_offset();
  }

  [[noreturn]] void fail_at_offset() const {
    fail(fmt::format("the bytes at offset {} are not {} text; check --encoding", offset_,
                     printable(encoding_)));
  }

  std::string encoding_;
  iconv_t converter_;
  std::uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<Source> decompress(std::unique_ptr<Source> source, const std::string& name,
                                   std::size_t max_window) {
  std::string magic(4, '\0');
  magic.resize(source->read(magic));
  source = unread(magic, std::move(source));
  if (name.ends_with(".gz") || magic.starts_with("\x1f\x8b")) {
    return std::make_unique<Gunzip>(std::move(source), name);
  }
  if (name.ends_with(".zst") || magic == "\x28\xb5\x2f\xfd") {
    return std::make_unique<Unzstd>(std::move(source), name, max_window);
  }
  return source;
}

std::unique_ptr<Source> transcode(std::unique_ptr<Source> source, const std::string& name,
                                  const std::string& encoding) {
  return std::make_unique<Iconv>(std::move(source), name, encoding);
}

}  // namespace quern::input
