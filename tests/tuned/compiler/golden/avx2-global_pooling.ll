define i32 @global_pooling(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1) nounwind {
%v1 = alloca [1 x i64], align 64
%v9 = alloca [8 x float], align 64
%v10 = alloca [1 x i64], align 64
store i64 0, ptr %v1, align 1
br label %v2
v2:
%v3 = load i64, ptr %v1, align 1
%v4 = udiv i64 %v3, 5
%v5 = urem i64 %v3, 5
%v6 = mul i64 %v5, 8
%v7 = icmp slt i64 %v6, 30
%v8 = select i1 %v7, i64 %v6, i64 30
store <8 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v9, align 1
store i64 0, ptr %v10, align 1
br label %v11
v11:
%v12 = load i64, ptr %v10, align 1
%v13 = mul i64 %v4, 1862
%v14 = mul i64 %v12, 38
%v15 = add i64 %v13, %v14
%v16 = add i64 %v15, %v8
%v17 = getelementptr float, ptr %tensor0, i64 %v16
%v18 = load <8 x float>, ptr %v17, align 1
%v19 = load <8 x float>, ptr %v9, align 1
%v20 = fadd contract <8 x float> %v19, %v18
store <8 x float> %v20, ptr %v9, align 1
%v21 = add i64 %v12, 1
store i64 %v21, ptr %v10, align 1
%v22 = icmp slt i64 %v21, 49
br i1 %v22, label %v11, label %v23, !llvm.loop !0
v23:
%v24 = load <8 x float>, ptr %v9, align 1
%v25 = insertelement <8 x float> poison, float 0x3f94e5e0a0000000, i32 0
%v26 = shufflevector <8 x float> %v25, <8 x float> %v25, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v27 = fmul contract <8 x float> %v24, %v26
%v28 = call <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float> %v27)
%v29 = mul i64 %v4, 38
%v30 = add i64 %v29, %v8
%v31 = getelementptr float, ptr %tensor1, i64 %v30
store <8 x float> %v28, ptr %v31, align 1
%v32 = add i64 %v3, 1
store i64 %v32, ptr %v1, align 1
%v33 = icmp slt i64 %v32, 10
br i1 %v33, label %v2, label %v34, !llvm.loop !1
v34:
ret i32 0
}
declare <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
