#include <algorithm>
#include <cstdio>
#include <fdtdk/buffer.hpp>
#include <fdtdk/module.hpp>
#include <memory>
#include <nlohmann/json.hpp>
#include <thread>

#include "kernels/device_test.hpp"
#include "support/recorded_images.hpp"

namespace fdtdk::test {
namespace {

using Modules = DeviceTest;
using Refusal = DeviceTest;
using Floats = std::vector<float>;

constexpr const char* portable_ptx = "cuda11.3-compute_35.ptx";

Floats tripled(const Device& device, const Kernel& scale) {
  const Stream stream(device);
  Buffer<float> values(device, 3);
  values.upload(Floats{1, 2, 3});
  scale.launch({{1}, {32}, 0, stream}, values.data(), 3.0F, 3);
  return values.download(stream);
}

nlohmann::json ptxcheck_result(const std::string& name) {
  const std::string command =
      std::string("'" FDTDK_TEST_PTXCHECK "' check --json '") + recorded_folder + name + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): the names are this project's own
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(::popen(command.c_str(), "r"),
                                                               ::pclose);
  return nlohmann::json::parse(output.get()).at("results").at(0);
}

TEST_F(Modules, OutliveTheirHandleThroughAKernelAndWorkFromAnyThread) {
  const Kernel scale = Module(device, recorded_image(portable_ptx)).kernel("scale");
  Floats result;
  std::thread([&] { result = tripled(device, scale); }).join();
  EXPECT_EQ(result, (Floats{3, 6, 9}));
}

TEST_F(Modules, ThatAreSharedAreLoadedOnceAndKeepTheirDevice) {
  const std::string code = recorded_image(portable_ptx);
  const std::string* first = &Module::shared(device, code).description();
  EXPECT_EQ(&Module::shared(Device(device), code).description(), first);
  EXPECT_NE(&Module(device, code).description(), first);
  const Kernel scale = Module::shared(Device::gpu(), code).kernel("scale");
  EXPECT_EQ(tripled(device, scale), (Floats{3, 6, 9}));
}

// Under memcheck, a question that provokes a driver error fails this and the next.
TEST_F(Modules, SayWhichKernelsTheyHaveAndHowManyBlocksFit) {
  const Module module(device, recorded_image(portable_ptx));
  EXPECT_TRUE(module.has_kernel("scale"));
  EXPECT_FALSE(module.has_kernel("shift"));
  const Kernel scale = module.kernel("scale");
  const unsigned limit = device.shared_memory_limit();
  EXPECT_GE(scale.resident_blocks({{}, {32}, limit}), device.multiprocessors());
  EXPECT_EQ(scale.resident_blocks({{}, {32}, limit + 1}), 0);
  EXPECT_GT(device.cache_size(), 0U);
}

TEST_F(Modules, CountAKernelsOwnSharedMemory) {
  const Kernel staged = Module(device, R"(.version 6.0
.target sm_50
.address_size 64
.entry staged(.param .u64 out) {
  .shared .align 4 .b8 tile[1024];
  .reg .b32 value;
  .reg .b64 address;
  ld.param.u64 address, [out];
  st.volatile.shared.u32 [tile], 7;
  ld.volatile.shared.u32 value, [tile];
  st.u32 [address], value;
})")
                            .kernel("staged");
  const unsigned room = device.shared_memory_limit() - 1024;
  // A GPU grants 48 KiB without being asked, and the kernel's own bytes count towards them.
  for (const unsigned bytes : {std::min(48U << 10, room), room}) {
    Buffer<int> out(device, 1);
    staged.launch({{}, {}, bytes}, out.data());
    EXPECT_EQ(out.download(), std::vector<int>{7}) << bytes;
  }
  EXPECT_GE(staged.resident_blocks({{}, {32}, room}), device.multiprocessors());
  EXPECT_EQ(staged.resident_blocks({{}, {32}, room + 1}), 0);
}

TEST_F(Modules, SayWhatTheyLoadedAndDropAByteOrderMark) {
  EXPECT_EQ(Module(device, "\xEF\xBB\xBF" + recorded_image(portable_ptx)).description(),
            "compute_35 PTX");
}

// This holds ptxcheck against whatever GPU and driver are here, and not only against the record.
TEST_F(Refusal, ByTheDriverIsWhatPtxcheckPredictsAndPrints) {
  for (const std::string& name : recorded_image_names()) {
    SCOPED_TRACE(name);
    const nlohmann::json predicted = ptxcheck_result(name);
    try {
      const Module module(device, recorded_image(name));
      EXPECT_TRUE(module.has_kernel("scale"));
      EXPECT_EQ(tripled(device, module.kernel("scale")), (Floats{3, 6, 9}));
      EXPECT_EQ(predicted.at("cuda_error"), 0);
    } catch (const Error& error) {
      ASSERT_EQ(predicted.at("cuda_error"), error.cuda_error()) << error.what();
      const nlohmann::json& finding = predicted.at("findings").at(0);
      EXPECT_EQ(finding.at("cause"), error.finding().cause);
      EXPECT_EQ(finding.at("message"), error.finding().message);
      // The loader has no file that `ptxcheck fix` could take, and its libcuda is loaded already.
      std::vector<std::string> fixes;
      for (const std::string fix : finding.at("fixes")) {
        const bool is_for_a_job = fix.rfind("ptxcheck fix ", 0) == 0 ||
                                  fix.find("forward-compatibility") != std::string::npos;
        if (!is_for_a_job) fixes.push_back(fix);
      }
      EXPECT_EQ(fixes, error.finding().fixes);
    }
  }
}

TEST_F(Refusal, OfPtxThatDoesNotCompileGivesTheCompilersLog) {
  EXPECT_TRUE(throws("ptx-invalid", "frobnicate", [&] {
    Module(device, ".version 6.0\n.target sm_50\n.address_size 64\n.entry k() { frobnicate; }");
  }));
}

TEST_F(Refusal, OfWhatIsNoCodeNoKernelOrNoLaunch) {
  EXPECT_TRUE(throws("invalid-argument", "a fatbin, a cubin or PTX",
                     [&] { Module(device, "kernel.ptx"); }));
  const Module module(device, recorded_image(portable_ptx));
  EXPECT_TRUE(throws("invalid-argument", "no kernel named 'blur'", [&] { module.kernel("blur"); }));
  EXPECT_TRUE(throws("cuda-failure", "launch scale with 1x1x1 blocks of 4096x1x1 threads", [&] {
    module.kernel("scale").launch({{1}, {4096}}, static_cast<float*>(nullptr), 1.0F, 0);
  }));
}

}  // namespace
}  // namespace fdtdk::test
